/* Loads Tessera as Python would, after it has started. It notes each run of `main` in the file "runs". */
#include <dlfcn.h>
#include <stdio.h>

#include "tessera/tessera.h"

int main(int argc, char** argv) {
    FILE* runs = fopen("runs", "a");
    if (!runs || fputs("main\n", runs) < 0 || fclose(runs) != 0 || argc != 2) return 2;

    void* library = dlopen(argv[1], RTLD_NOW);
    if (!library) return 3;
    TesseraResult (*create)(const TesseraDeviceOptions*, TesseraDevice**) = dlsym(library, "tessera_device_create");
    TesseraDevice* device = NULL;
    const TesseraDeviceOptions options = {.width = 8, .height = 8};
    return create(&options, &device);
}
