/* A Vulkan driver that crashes as soon as the loader talks to it. */
#include <signal.h>

int vk_icdNegotiateLoaderICDInterfaceVersion(void) { return raise(SIGSEGV); }
