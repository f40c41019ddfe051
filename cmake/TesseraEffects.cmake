# Compiles GLSL effects at build time.
