/* Starts Wine's desktop, says so, and keeps it until its own input ends. It has no window that could take the focus. */
#include <stdio.h>
#include <windows.h>

int main(void) {
    if (!GetDesktopWindow()) return 1;
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF) continue;
    return 0;
}
