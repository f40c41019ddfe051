#include "tessera/event.hpp"

#include <gtest/gtest.h>

#include <optional>
#include <string>

namespace tessera {
namespace {

TEST(Event, CallsListenersInOrderWhileTheirTokensLive) {
    Event<char> event;
    std::string calls;
    Subscription first = event.Subscribe([&](char letter) { calls += letter; });
    {
        const Subscription second = event.Subscribe([&](char) { calls += '2'; });
        event.Raise('a');
    }
    event.Raise('b');
    first = {};
    event.Raise('c');
    EXPECT_EQ(calls, "a2b");
    EXPECT_FALSE(event.HasListeners());
}

TEST(Event, AListenerThatThrowsDoesNotSilenceTheRest) {
    Event<> event;
    int calls = 0;
    const Subscription first = event.Subscribe([] { throw std::logic_error("first"); });
    const Subscription second = event.Subscribe([&] { throw Error(std::to_string(++calls)); });
    EXPECT_THROW(event.Raise(), std::logic_error);
    EXPECT_EQ(calls, 1);
}

TEST(Event, AListenerMayCancelSubscribeRaiseAndDestroy) {
    std::optional<Event<>> event(std::in_place);
    std::string calls;
    Subscription first, second, late;
    first = event->Subscribe([&] {
        calls += "first ";
        first.Cancel();
        second.Cancel();
        late = event->Subscribe([&] { calls += "late "; });
        event->Raise();
        event.reset();
    });
    second = event->Subscribe([&] { calls += "second "; });
    event->Raise();
    EXPECT_EQ(calls, "first late ");
}

}  // namespace
}  // namespace tessera
