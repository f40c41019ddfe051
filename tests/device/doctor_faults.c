/* Preloaded into `tessera doctor`. The first process to send its tenth report makes the folder FAULT_MARK, and then
   does as FAULT says: "crash", "hang" or "crash at exit". */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static atomic_bool hung;

static void Crash(void) { raise(SIGKILL); }

int fflush(FILE* stream) {
    static int reports;
    int (*real)(FILE*) = dlsym(RTLD_NEXT, "fflush");
    const int result = real(stream);
    const char *fault = getenv("FAULT"), *mark = getenv("FAULT_MARK");
    if (!fault || !mark || stream != stdout || ++reports != 10 || mkdir(mark, 0700) != 0) return result;
    if (strcmp(fault, "crash") == 0) Crash();
    if (strcmp(fault, "crash at exit") == 0) atexit(Crash);
    if (strcmp(fault, "hang") != 0) return result;
    flockfile(stream);
    for (hung = 1;;) pause();
}

/* The watchdog's sleeps last until the process hangs, and no time after that. */
int nanosleep(const struct timespec* duration, struct timespec* left) {
    int (*real)(const struct timespec*, struct timespec*) = dlsym(RTLD_NEXT, "nanosleep");
    if (duration->tv_sec < 10) return real(duration, left);
    const struct timespec moment = {.tv_nsec = 20000000};
    while (!hung) real(&moment, NULL);
    return 0;
}
