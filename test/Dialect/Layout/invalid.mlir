// RUN: tile-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{unknown axis 'lane'}}
#a = #layout.map<S[8:1@lane]>

// -----

// expected-error @+1 {{cannot hold run-time values}}
#a = #layout.map<S[8:1] + ?k>

// -----

// expected-error @+1 {{unknown function 'tile'}}
#a = #layout.map<tile(S[2], S[2], [2], [2])>

// -----

// expected-error @+1 {{expected a layout, but got 4}}
#a = #layout.map<4>

// -----

// expected-error @+1 {{expected map<...> or memory<...>}}
#a = #layout.other<S[8:1]>

// -----

// expected-error @+1 {{expected a static shape}}
#a = #layout.memory<?x8, S[8:1]>

// -----

// expected-error @+1 {{expected a static shape}}
#a = #layout.memory<S[8:1]>

// -----

// expected-error @+1 {{the shape has 16 elements, but the layout has 8}}
#a = #layout.memory<2x8, S[8:1]>

// -----

// expected-error @+1 {{only the axis m, and no replica}}
#a = #layout.memory<8, S[8:1@laneid]>

// -----

// expected-error @+1 {{only the axis m, and no replica}}
#a = #layout.memory<8, S[8:1] + R[2:8]>

// -----

// expected-error @+1 {{gives two elements one address}}
#a = #layout.memory<4x3, S[(4,3):(2,3)]>

// -----

// expected-error @+1 {{gives two elements one address}}
#a = #layout.memory<4, S[4:0]>

// -----

// expected-error @+1 {{cannot tell whether the layout is injective}}
#a = #layout.memory<2048x2048, S[(2048,2048):(4097,4099)]>

// -----

// expected-error @+1 {{reaches the negative address -1}}
#a = #layout.memory<4, S[4:-1] + 2>

// -----

// expected-error @+1 {{must be g*?offset + c}}
#a = #layout.memory<4, S[4:1] + ?k>

// -----

// expected-error @+1 {{the storage must be an integer or float type}}
#a = #layout.memory<4, S[4:1], storage = i4>

// -----

// expected-error @+1 {{the memref's shape is not its layout's}}
func.func private @f(memref<8x2xf32, #layout.memory<2x8, S[16:1]>>)

// -----

// expected-error @+2 {{needs one index for each dimension}}
func.func @f(%i: index) {
  %r = layout.apply #layout.map<S[8:1]>[%i] in [2, 4]
  return
}

// -----

// expected-error @+2 {{the shape has 4 elements}}
func.func @f(%i: index) {
  %r = layout.apply #layout.map<S[8:1]>[%i] in [4]
  return
}

// -----

// expected-error @+2 {{unknown axis 'lane'}}
func.func @f(%i: index) {
  %r = layout.apply #layout.map<S[8:1]>[%i] in [8] on "lane"
  return
}
