# Shows Doxygen the plain comments of the public headers, which state contracts too.
/clang-format|NOLINT/b
# The comment at the top is about the file.
1s|^//|/// \\file\n///|
1s|^/\*|/** \\file\n|
# Headings divide a class into groups.
s|^    // ---- ([^.]*)\.?|    /// \\name \1\n    ///|
s|^( *)// |\1/// |
s|^( *)//$|\1///|
s|^/\* ([^-])|/** \1|
