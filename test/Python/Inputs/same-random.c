// What LLVM draws the names of temporary files from.
unsigned arc4random(void) { return 0; }
int rand(void) { return 0; }
