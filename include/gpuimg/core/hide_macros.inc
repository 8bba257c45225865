// <windows.h> defines `min` and `max` as macros, and Qt `slots`. Other libraries' headers are included between this file
// and restore_macros.inc, so that they neither trip over those macros nor undefine them.
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("slots")
#undef min
#undef max
#undef slots
