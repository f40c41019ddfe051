vec4 Pick(vec4 color) { return color.ORDER; }
