#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
#map2 = affine_map<(d0, d1, d2) -> (d2)>
#map3 = affine_map<()[s0] -> (s0 * 10)>
#map4 = affine_map<(d0, d1) -> (d1)>
#map5 = affine_map<(d0, d1) -> (d0, d1)>
#map6 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map7 = affine_map<()[s0] -> (s0 * 2)>
#map8 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map9 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
#map10 = affine_map<(d0, d1, d2, d3) -> ()>
#map11 = affine_map<(d0, d1, d2) -> (d1, d2)>
module {
  func.func @forward(%arg0: tensor<?x10x12xf32>) -> tensor<?x10x12xf32> {
    %c10_i64 = arith.constant 10 : i64
    %c0_i64 = arith.constant 0 : i64
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %c10 = arith.constant 10 : index
    %c2 = arith.constant 2 : index
    %cst = arith.constant 0.000000e+00 : f64
    %cst_0 = arith.constant 0.000000e+00 : f32
    %cst_1 = arith.constant 0xFF800000 : f32
    %true = arith.constant true
    %cst_2 = arith.constant 1.000000e+00 : f32
    %cst_3 = arith.constant 5.000000e-01 : f32
    %cst_4 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_5 = arith.constant dense_resource<torch_tensor_12_torch.float32_5> : tensor<12xf32>
    %cst_6 = arith.constant dense_resource<torch_tensor_12_48_torch.float32> : tensor<12x48xf32>
    %cst_7 = arith.constant dense_resource<torch_tensor_48_torch.float32> : tensor<48xf32>
    %cst_8 = arith.constant dense_resource<torch_tensor_48_12_torch.float32> : tensor<48x12xf32>
    %cst_9 = arith.constant dense_resource<torch_tensor_12_torch.float32_4> : tensor<12xf32>
    %cst_10 = arith.constant dense_resource<torch_tensor_12_torch.float32_3> : tensor<12xf32>
    %cst_11 = arith.constant dense_resource<torch_tensor_12_torch.float32_2> : tensor<12xf32>
    %cst_12 = arith.constant dense_resource<torch_tensor_12_12_torch.float32> : tensor<12x12xf32>
    %cst_13 = arith.constant 0xFFF0000000000000 : f64
    %cst_14 = arith.constant 0.63894310424627254 : f64
    %cst_15 = arith.constant dense_resource<torch_tensor_36_torch.float32> : tensor<36xf32>
    %cst_16 = arith.constant dense_resource<torch_tensor_36_12_torch.float32> : tensor<36x12xf32>
    %cst_17 = arith.constant dense_resource<torch_tensor_12_torch.float32_1> : tensor<12xf32>
    %cst_18 = arith.constant dense_resource<torch_tensor_12_torch.float32> : tensor<12xf32>
    %cst_19 = arith.constant 1.000000e-05 : f64
    %cst_20 = arith.constant 1.200000e+01 : f64
    %cst_21 = arith.constant 1.200000e+01 : f32
    %cst_22 = arith.constant 1.41421354 : f32
    %dim = tensor.dim %arg0, %c0 : tensor<?x10x12xf32>
    %0 = arith.index_cast %dim : index to i64
    %1 = tensor.empty(%dim) : tensor<?x10x12xf64>
    %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<?x10x12xf32>) outs(%1 : tensor<?x10x12xf64>) {
    ^bb0(%in: f32, %out: f64):
      %125 = arith.extf %in : f32 to f64
      linalg.yield %125 : f64
    } -> tensor<?x10x12xf64>
    %3 = tensor.empty(%dim) : tensor<?x10x1xf64>
    %4 = linalg.fill ins(%cst : f64) outs(%3 : tensor<?x10x1xf64>) -> tensor<?x10x1xf64>
    %5 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%2 : tensor<?x10x12xf64>) outs(%4 : tensor<?x10x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %125 = arith.addf %in, %out : f64
      linalg.yield %125 : f64
    } -> tensor<?x10x1xf64>
    %6 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%5 : tensor<?x10x1xf64>) outs(%3 : tensor<?x10x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %125 = arith.divf %in, %cst_20 : f64
      linalg.yield %125 : f64
    } -> tensor<?x10x1xf64>
    %7 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%2, %6 : tensor<?x10x12xf64>, tensor<?x10x1xf64>) outs(%1 : tensor<?x10x12xf64>) {
    ^bb0(%in: f64, %in_47: f64, %out: f64):
      %125 = arith.subf %in, %in_47 : f64
      linalg.yield %125 : f64
    } -> tensor<?x10x12xf64>
    %8 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%7, %7 : tensor<?x10x12xf64>, tensor<?x10x12xf64>) outs(%1 : tensor<?x10x12xf64>) {
    ^bb0(%in: f64, %in_47: f64, %out: f64):
      %125 = arith.mulf %in, %in_47 : f64
      linalg.yield %125 : f64
    } -> tensor<?x10x12xf64>
    %9 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%8 : tensor<?x10x12xf64>) outs(%4 : tensor<?x10x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %125 = arith.addf %in, %out : f64
      linalg.yield %125 : f64
    } -> tensor<?x10x1xf64>
    %10 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%9 : tensor<?x10x1xf64>) outs(%3 : tensor<?x10x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %125 = arith.divf %in, %cst_20 : f64
      linalg.yield %125 : f64
    } -> tensor<?x10x1xf64>
    %11 = tensor.empty(%dim) : tensor<?x10x1xf32>
    %12 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%10 : tensor<?x10x1xf64>) outs(%11 : tensor<?x10x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %125 = arith.truncf %in : f64 to f32
      linalg.yield %125 : f32
    } -> tensor<?x10x1xf32>
    %13 = linalg.fill ins(%cst_0 : f32) outs(%11 : tensor<?x10x1xf32>) -> tensor<?x10x1xf32>
    %14 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0 : tensor<?x10x12xf32>) outs(%13 : tensor<?x10x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %125 = arith.addf %in, %out : f32
      linalg.yield %125 : f32
    } -> tensor<?x10x1xf32>
    %15 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%14 : tensor<?x10x1xf32>) outs(%11 : tensor<?x10x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %125 = arith.divf %in, %cst_21 : f32
      linalg.yield %125 : f32
    } -> tensor<?x10x1xf32>
    %16 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%12 : tensor<?x10x1xf32>) outs(%11 : tensor<?x10x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %125 = arith.truncf %cst_19 : f64 to f32
      %126 = arith.addf %in, %125 : f32
      linalg.yield %126 : f32
    } -> tensor<?x10x1xf32>
    %17 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%16 : tensor<?x10x1xf32>) outs(%11 : tensor<?x10x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %125 = math.rsqrt %in : f32
      linalg.yield %125 : f32
    } -> tensor<?x10x1xf32>
    %18 = tensor.empty(%dim) : tensor<?x10x12xf32>
    %19 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %15 : tensor<?x10x12xf32>, tensor<?x10x1xf32>) outs(%18 : tensor<?x10x12xf32>) {
    ^bb0(%in: f32, %in_47: f32, %out: f32):
      %125 = arith.subf %in, %in_47 : f32
      linalg.yield %125 : f32
    } -> tensor<?x10x12xf32>
    %20 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%19, %17 : tensor<?x10x12xf32>, tensor<?x10x1xf32>) outs(%18 : tensor<?x10x12xf32>) {
    ^bb0(%in: f32, %in_47: f32, %out: f32):
      %125 = arith.mulf %in, %in_47 : f32
      linalg.yield %125 : f32
    } -> tensor<?x10x12xf32>
    %21 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%20, %cst_18 : tensor<?x10x12xf32>, tensor<12xf32>) outs(%18 : tensor<?x10x12xf32>) {
    ^bb0(%in: f32, %in_47: f32, %out: f32):
      %125 = arith.mulf %in, %in_47 : f32
      linalg.yield %125 : f32
    } -> tensor<?x10x12xf32>
    %22 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%21, %cst_17 : tensor<?x10x12xf32>, tensor<12xf32>) outs(%18 : tensor<?x10x12xf32>) {
    ^bb0(%in: f32, %in_47: f32, %out: f32):
      %125 = arith.addf %in, %in_47 : f32
      linalg.yield %125 : f32
    } -> tensor<?x10x12xf32>
    %23 = arith.muli %0, %c10_i64 : i64
    %collapsed = tensor.collapse_shape %22 [[0, 1], [2]] : tensor<?x10x12xf32> into tensor<?x12xf32>
    %24 = tensor.empty() : tensor<12x36xf32>
    %transposed = linalg.transpose ins(%cst_16 : tensor<36x12xf32>) outs(%24 : tensor<12x36xf32>) permutation = [1, 0] 
    %25 = affine.apply #map3()[%dim]
    %26 = tensor.empty(%25) : tensor<?x36xf32>
    %27 = linalg.fill ins(%cst_0 : f32) outs(%26 : tensor<?x36xf32>) -> tensor<?x36xf32>
    %28 = linalg.matmul ins(%collapsed, %transposed : tensor<?x12xf32>, tensor<12x36xf32>) outs(%27 : tensor<?x36xf32>) -> tensor<?x36xf32>
    %29 = arith.cmpi sge, %23, %c0_i64 : i64
    cf.assert %29, "negative values not allowed in new dimensions"
    %30 = arith.index_cast %23 : i64 to index
    %31 = tensor.empty(%30) : tensor<?x36xf32>
    %32 = linalg.generic {indexing_maps = [#map4, #map5], iterator_types = ["parallel", "parallel"]} ins(%cst_15 : tensor<36xf32>) outs(%31 : tensor<?x36xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x36xf32>
    %33 = arith.cmpi eq, %25, %30 : index
    cf.assert %33, "mismatched size for broadcast"
    %34 = linalg.generic {indexing_maps = [#map5, #map5, #map5], iterator_types = ["parallel", "parallel"]} ins(%28, %32 : tensor<?x36xf32>, tensor<?x36xf32>) outs(%26 : tensor<?x36xf32>) {
    ^bb0(%in: f32, %in_47: f32, %out: f32):
      %125 = arith.addf %in, %in_47 : f32
      linalg.yield %125 : f32
    } -> tensor<?x36xf32>
    %35 = arith.divsi %25, %c10 : index
    %expanded = tensor.expand_shape %34 [[0, 1], [2]] output_shape [%35, 10, 36] : tensor<?x36xf32> into tensor<?x10x36xf32>
    %extracted_slice = tensor.extract_slice %expanded[0, 0, 0] [%35, 10, 12] [1, 1, 1] : tensor<?x10x36xf32> to tensor<?x10x12xf32>
    %extracted_slice_23 = tensor.extract_slice %expanded[0, 0, 12] [%35, 10, 12] [1, 1, 1] : tensor<?x10x36xf32> to tensor<?x10x12xf32>
    %extracted_slice_24 = tensor.extract_slice %expanded[0, 0, 24] [%35, 10, 12] [1, 1, 1] : tensor<?x10x36xf32> to tensor<?x10x12xf32>
    %expanded_25 = tensor.expand_shape %extracted_slice [[0], [1], [2, 3]] output_shape [%35, 10, 2, 6] : tensor<?x10x12xf32> into tensor<?x10x2x6xf32>
    %36 = tensor.empty(%35) : tensor<?x2x10x6xf32>
    %transposed_26 = linalg.transpose ins(%expanded_25 : tensor<?x10x2x6xf32>) outs(%36 : tensor<?x2x10x6xf32>) permutation = [0, 2, 1, 3] 
    %expanded_27 = tensor.expand_shape %extracted_slice_23 [[0], [1], [2, 3]] output_shape [%35, 10, 2, 6] : tensor<?x10x12xf32> into tensor<?x10x2x6xf32>
    %expanded_28 = tensor.expand_shape %extracted_slice_24 [[0], [1], [2, 3]] output_shape [%35, 10, 2, 6] : tensor<?x10x12xf32> into tensor<?x10x2x6xf32>
    %transposed_29 = linalg.transpose ins(%expanded_28 : tensor<?x10x2x6xf32>) outs(%36 : tensor<?x2x10x6xf32>) permutation = [0, 2, 1, 3] 
    %37 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed_26 : tensor<?x2x10x6xf32>) outs(%36 : tensor<?x2x10x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %125 = arith.truncf %cst_14 : f64 to f32
      %126 = arith.mulf %in, %125 : f32
      linalg.yield %126 : f32
    } -> tensor<?x2x10x6xf32>
    %38 = tensor.empty(%35) : tensor<?x2x6x10xf32>
    %transposed_30 = linalg.transpose ins(%expanded_27 : tensor<?x10x2x6xf32>) outs(%38 : tensor<?x2x6x10xf32>) permutation = [0, 2, 3, 1] 
    %39 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed_30 : tensor<?x2x6x10xf32>) outs(%38 : tensor<?x2x6x10xf32>) {
    ^bb0(%in: f32, %out: f32):
      %125 = arith.truncf %cst_14 : f64 to f32
      %126 = arith.mulf %in, %125 : f32
      linalg.yield %126 : f32
    } -> tensor<?x2x6x10xf32>
    %40 = arith.cmpi sge, %0, %c0_i64 : i64
    cf.assert %40, "unimplemented: dynamic negative broadcast sizes"
    %41 = tensor.empty(%dim) : tensor<?x2x10x6xf32>
    %42 = linalg.generic {indexing_maps = [#map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%41 : tensor<?x2x10x6xf32>) {
    ^bb0(%out: f32):
      %125 = linalg.index 0 : index
      %126 = linalg.index 1 : index
      %127 = linalg.index 2 : index
      %128 = linalg.index 3 : index
      %129 = arith.cmpi eq, %35, %c1 : index
      %130 = arith.select %129, %c0, %125 : index
      %extracted = tensor.extract %37[%130, %126, %127, %128] : tensor<?x2x10x6xf32>
      linalg.yield %extracted : f32
    } -> tensor<?x2x10x6xf32>
    %collapsed_31 = tensor.collapse_shape %42 [[0, 1], [2], [3]] : tensor<?x2x10x6xf32> into tensor<?x10x6xf32>
    cf.assert %40, "unimplemented: dynamic negative broadcast sizes"
    %43 = tensor.empty(%dim) : tensor<?x2x6x10xf32>
    %44 = linalg.generic {indexing_maps = [#map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%43 : tensor<?x2x6x10xf32>) {
    ^bb0(%out: f32):
      %125 = linalg.index 0 : index
      %126 = linalg.index 1 : index
      %127 = linalg.index 2 : index
      %128 = linalg.index 3 : index
      %129 = arith.cmpi eq, %35, %c1 : index
      %130 = arith.select %129, %c0, %125 : index
      %extracted = tensor.extract %39[%130, %126, %127, %128] : tensor<?x2x6x10xf32>
      linalg.yield %extracted : f32
    } -> tensor<?x2x6x10xf32>
    %collapsed_32 = tensor.collapse_shape %44 [[0, 1], [2], [3]] : tensor<?x2x6x10xf32> into tensor<?x6x10xf32>
    %45 = affine.apply #map7()[%dim]
    %46 = tensor.empty(%45) : tensor<?x10x10xf32>
    %47 = linalg.fill ins(%cst_0 : f32) outs(%46 : tensor<?x10x10xf32>) -> tensor<?x10x10xf32>
    %48 = linalg.batch_matmul ins(%collapsed_31, %collapsed_32 : tensor<?x10x6xf32>, tensor<?x6x10xf32>) outs(%47 : tensor<?x10x10xf32>) -> tensor<?x10x10xf32>
    %49 = arith.divsi %45, %c2 : index
    %expanded_33 = tensor.expand_shape %48 [[0, 1], [2], [3]] output_shape [%49, 2, 10, 10] : tensor<?x10x10xf32> into tensor<?x2x10x10xf32>
    %50 = tensor.empty(%49) : tensor<?x2x10xi64>
    %51 = linalg.fill ins(%c0_i64 : i64) outs(%50 : tensor<?x2x10xi64>) -> tensor<?x2x10xi64>
    %52 = tensor.empty(%49) : tensor<?x2x10xf32>
    %53 = linalg.fill ins(%cst_1 : f32) outs(%52 : tensor<?x2x10xf32>) -> tensor<?x2x10xf32>
    %54:2 = linalg.generic {indexing_maps = [#map6, #map8, #map8], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%expanded_33 : tensor<?x2x10x10xf32>) outs(%53, %51 : tensor<?x2x10xf32>, tensor<?x2x10xi64>) {
    ^bb0(%in: f32, %out: f32, %out_47: i64):
      %125 = linalg.index 3 : index
      %126 = arith.index_cast %125 : index to i64
      %127 = arith.maximumf %in, %out : f32
      %128 = arith.cmpf ogt, %in, %out : f32
      %129 = arith.select %128, %126, %out_47 : i64
      linalg.yield %127, %129 : f32, i64
    } -> (tensor<?x2x10xf32>, tensor<?x2x10xi64>)
    %expanded_34 = tensor.expand_shape %54#0 [[0], [1], [2, 3]] output_shape [%49, 2, 10, 1] : tensor<?x2x10xf32> into tensor<?x2x10x1xf32>
    %55 = tensor.empty(%49) : tensor<?x2x10x10xf32>
    %56 = linalg.generic {indexing_maps = [#map6, #map9, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_33, %expanded_34 : tensor<?x2x10x10xf32>, tensor<?x2x10x1xf32>) outs(%55 : tensor<?x2x10x10xf32>) {
    ^bb0(%in: f32, %in_47: f32, %out: f32):
      %125 = arith.subf %in, %in_47 : f32
      linalg.yield %125 : f32
    } -> tensor<?x2x10x10xf32>
    %57 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%56 : tensor<?x2x10x10xf32>) outs(%55 : tensor<?x2x10x10xf32>) {
    ^bb0(%in: f32, %out: f32):
      %125 = math.exp %in : f32
      linalg.yield %125 : f32
    } -> tensor<?x2x10x10xf32>
    %58 = tensor.empty(%49) : tensor<?x2x10x1xf32>
    %59 = linalg.fill ins(%cst_0 : f32) outs(%58 : tensor<?x2x10x1xf32>) -> tensor<?x2x10x1xf32>
    %60 = linalg.generic {indexing_maps = [#map6, #map9], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%57 : tensor<?x2x10x10xf32>) outs(%59 : tensor<?x2x10x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %125 = arith.addf %in, %out : f32
      linalg.yield %125 : f32
    } -> tensor<?x2x10x1xf32>
    %61 = linalg.generic {indexing_maps = [#map6, #map9, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%57, %60 : tensor<?x2x10x10xf32>, tensor<?x2x10x1xf32>) outs(%55 : tensor<?x2x10x10xf32>) {
    ^bb0(%in: f32, %in_47: f32, %out: f32):
      %125 = arith.divf %in, %in_47 : f32
      linalg.yield %125 : f32
    } -> tensor<?x2x10x10xf32>
    %62 = tensor.empty(%49) : tensor<?x2x10x10xi1>
    %63 = linalg.generic {indexing_maps = [#map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_33 : tensor<?x2x10x10xf32>) outs(%62 : tensor<?x2x10x10xi1>) {
    ^bb0(%in: f32, %out: i1):
      %125 = arith.extf %in : f32 to f64
      %126 = arith.cmpf oeq, %125, %cst_13 : f64
      linalg.yield %126 : i1
    } -> tensor<?x2x10x10xi1>
    %64 = tensor.empty(%49) : tensor<?x2x10x1xi1>
    %65 = linalg.fill ins(%true : i1) outs(%64 : tensor<?x2x10x1xi1>) -> tensor<?x2x10x1xi1>
    %66 = linalg.generic {indexing_maps = [#map6, #map9], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%63 : tensor<?x2x10x10xi1>) outs(%65 : tensor<?x2x10x1xi1>) {
    ^bb0(%in: i1, %out: i1):
      %125 = arith.andi %in, %out : i1
      linalg.yield %125 : i1
    } -> tensor<?x2x10x1xi1>
    %67 = arith.index_cast %49 : index to i64
    %68 = arith.cmpi sge, %67, %c0_i64 : i64
    cf.assert %68, "negative values not allowed in new dimensions"
    %69 = tensor.empty(%49) : tensor<?x2x10x10xf32>
    %70 = linalg.generic {indexing_maps = [#map10, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_4 : tensor<f32>) outs(%69 : tensor<?x2x10x10xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x2x10x10xf32>
    cf.assert %true, "mismatched size for broadcast"
    %71 = linalg.generic {indexing_maps = [#map9, #map6, #map6, #map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%66, %70, %61 : tensor<?x2x10x1xi1>, tensor<?x2x10x10xf32>, tensor<?x2x10x10xf32>) outs(%55 : tensor<?x2x10x10xf32>) {
    ^bb0(%in: i1, %in_47: f32, %in_48: f32, %out: f32):
      %125 = arith.select %in, %in_47, %in_48 : f32
      linalg.yield %125 : f32
    } -> tensor<?x2x10x10xf32>
    cf.assert %40, "unimplemented: dynamic negative broadcast sizes"
    %72 = tensor.empty(%dim) : tensor<?x2x10x10xf32>
    %73 = linalg.generic {indexing_maps = [#map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%72 : tensor<?x2x10x10xf32>) {
    ^bb0(%out: f32):
      %125 = linalg.index 0 : index
      %126 = linalg.index 1 : index
      %127 = linalg.index 2 : index
      %128 = linalg.index 3 : index
      %129 = arith.cmpi eq, %49, %c1 : index
      %130 = arith.select %129, %c0, %125 : index
      %extracted = tensor.extract %71[%130, %126, %127, %128] : tensor<?x2x10x10xf32>
      linalg.yield %extracted : f32
    } -> tensor<?x2x10x10xf32>
    %collapsed_35 = tensor.collapse_shape %73 [[0, 1], [2], [3]] : tensor<?x2x10x10xf32> into tensor<?x10x10xf32>
    cf.assert %40, "unimplemented: dynamic negative broadcast sizes"
    %74 = linalg.generic {indexing_maps = [#map6], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%41 : tensor<?x2x10x6xf32>) {
    ^bb0(%out: f32):
      %125 = linalg.index 0 : index
      %126 = linalg.index 1 : index
      %127 = linalg.index 2 : index
      %128 = linalg.index 3 : index
      %129 = arith.cmpi eq, %35, %c1 : index
      %130 = arith.select %129, %c0, %125 : index
      %extracted = tensor.extract %transposed_29[%130, %126, %127, %128] : tensor<?x2x10x6xf32>
      linalg.yield %extracted : f32
    } -> tensor<?x2x10x6xf32>
    %collapsed_36 = tensor.collapse_shape %74 [[0, 1], [2], [3]] : tensor<?x2x10x6xf32> into tensor<?x10x6xf32>
    %75 = tensor.empty(%45) : tensor<?x10x6xf32>
    %76 = linalg.fill ins(%cst_0 : f32) outs(%75 : tensor<?x10x6xf32>) -> tensor<?x10x6xf32>
    %77 = linalg.batch_matmul ins(%collapsed_35, %collapsed_36 : tensor<?x10x10xf32>, tensor<?x10x6xf32>) outs(%76 : tensor<?x10x6xf32>) -> tensor<?x10x6xf32>
    %expanded_37 = tensor.expand_shape %77 [[0, 1], [2], [3]] output_shape [%49, 2, 10, 6] : tensor<?x10x6xf32> into tensor<?x2x10x6xf32>
    %78 = tensor.empty(%49) : tensor<?x10x2x6xf32>
    %transposed_38 = linalg.transpose ins(%expanded_37 : tensor<?x2x10x6xf32>) outs(%78 : tensor<?x10x2x6xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_39 = tensor.collapse_shape %transposed_38 [[0], [1], [2, 3]] : tensor<?x10x2x6xf32> into tensor<?x10x12xf32>
    %79 = tensor.empty() : tensor<12x12xf32>
    %transposed_40 = linalg.transpose ins(%cst_12 : tensor<12x12xf32>) outs(%79 : tensor<12x12xf32>) permutation = [1, 0] 
    cf.assert %40, "unimplemented: dynamic negative broadcast sizes"
    %80 = tensor.empty(%dim) : tensor<?x10x12xf32>
    %81 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel", "parallel", "parallel"]} outs(%80 : tensor<?x10x12xf32>) {
    ^bb0(%out: f32):
      %125 = linalg.index 0 : index
      %126 = linalg.index 1 : index
      %127 = linalg.index 2 : index
      %128 = arith.cmpi eq, %49, %c1 : index
      %129 = arith.select %128, %c0, %125 : index
      %extracted = tensor.extract %collapsed_39[%129, %126, %127] : tensor<?x10x12xf32>
      linalg.yield %extracted : f32
    } -> tensor<?x10x12xf32>
    cf.assert %40, "negative values not allowed in new dimensions"
    %82 = tensor.empty(%dim) : tensor<?x12x12xf32>
    %83 = linalg.generic {indexing_maps = [#map11, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%transposed_40 : tensor<12x12xf32>) outs(%82 : tensor<?x12x12xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x12x12xf32>
    %84 = linalg.fill ins(%cst_0 : f32) outs(%80 : tensor<?x10x12xf32>) -> tensor<?x10x12xf32>
    %85 = linalg.batch_matmul ins(%81, %83 : tensor<?x10x12xf32>, tensor<?x12x12xf32>) outs(%84 : tensor<?x10x12xf32>) -> tensor<?x10x12xf32>
    %86 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%85, %cst_11 : tensor<?x10x12xf32>, tensor<12xf32>) outs(%80 : tensor<?x10x12xf32>) {
    ^bb0(%in: f32, %in_47: f32, %out: f32):
      %125 = arith.addf %in, %in_47 : f32
      linalg.yield %125 : f32
    } -> tensor<?x10x12xf32>
    cf.assert %true, "mismatched size for broadcast"
    %87 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %86 : tensor<?x10x12xf32>, tensor<?x10x12xf32>) outs(%18 : tensor<?x10x12xf32>) {
    ^bb0(%in: f32, %in_47: f32, %out: f32):
      %125 = arith.addf %in, %in_47 : f32
      linalg.yield %125 : f32
    } -> tensor<?x10x12xf32>
    %88 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%87 : tensor<?x10x12xf32>) outs(%1 : tensor<?x10x12xf64>) {
    ^bb0(%in: f32, %out: f64):
      %125 = arith.extf %in : f32 to f64
      linalg.yield %125 : f64
    } -> tensor<?x10x12xf64>
    %89 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%88 : tensor<?x10x12xf64>) outs(%4 : tensor<?x10x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %125 = arith.addf %in, %out : f64
      linalg.yield %125 : f64
    } -> tensor<?x10x1xf64>
    %90 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%89 : tensor<?x10x1xf64>) outs(%3 : tensor<?x10x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %125 = arith.divf %in, %cst_20 : f64
      linalg.yield %125 : f64
    } -> tensor<?x10x1xf64>
    %91 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%88, %90 : tensor<?x10x12xf64>, tensor<?x10x1xf64>) outs(%1 : tensor<?x10x12xf64>) {
    ^bb0(%in: f64, %in_47: f64, %out: f64):
      %125 = arith.subf %in, %in_47 : f64
      linalg.yield %125 : f64
    } -> tensor<?x10x12xf64>
    %92 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%91, %91 : tensor<?x10x12xf64>, tensor<?x10x12xf64>) outs(%1 : tensor<?x10x12xf64>) {
    ^bb0(%in: f64, %in_47: f64, %out: f64):
      %125 = arith.mulf %in, %in_47 : f64
      linalg.yield %125 : f64
    } -> tensor<?x10x12xf64>
    %93 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%92 : tensor<?x10x12xf64>) outs(%4 : tensor<?x10x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %125 = arith.addf %in, %out : f64
      linalg.yield %125 : f64
    } -> tensor<?x10x1xf64>
    %94 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%93 : tensor<?x10x1xf64>) outs(%3 : tensor<?x10x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %125 = arith.divf %in, %cst_20 : f64
      linalg.yield %125 : f64
    } -> tensor<?x10x1xf64>
    %95 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%94 : tensor<?x10x1xf64>) outs(%11 : tensor<?x10x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %125 = arith.truncf %in : f64 to f32
      linalg.yield %125 : f32
    } -> tensor<?x10x1xf32>
    %96 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction"]} ins(%87 : tensor<?x10x12xf32>) outs(%13 : tensor<?x10x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %125 = arith.addf %in, %out : f32
      linalg.yield %125 : f32
    } -> tensor<?x10x1xf32>
    %97 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%96 : tensor<?x10x1xf32>) outs(%11 : tensor<?x10x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %125 = arith.divf %in, %cst_21 : f32
      linalg.yield %125 : f32
    } -> tensor<?x10x1xf32>
    %98 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%95 : tensor<?x10x1xf32>) outs(%11 : tensor<?x10x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %125 = arith.truncf %cst_19 : f64 to f32
      %126 = arith.addf %in, %125 : f32
      linalg.yield %126 : f32
    } -> tensor<?x10x1xf32>
    %99 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%98 : tensor<?x10x1xf32>) outs(%11 : tensor<?x10x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %125 = math.rsqrt %in : f32
      linalg.yield %125 : f32
    } -> tensor<?x10x1xf32>
    %100 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%87, %97 : tensor<?x10x12xf32>, tensor<?x10x1xf32>) outs(%18 : tensor<?x10x12xf32>) {
    ^bb0(%in: f32, %in_47: f32, %out: f32):
      %125 = arith.subf %in, %in_47 : f32
      linalg.yield %125 : f32
    } -> tensor<?x10x12xf32>
    %101 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%100, %99 : tensor<?x10x12xf32>, tensor<?x10x1xf32>) outs(%18 : tensor<?x10x12xf32>) {
    ^bb0(%in: f32, %in_47: f32, %out: f32):
      %125 = arith.mulf %in, %in_47 : f32
      linalg.yield %125 : f32
    } -> tensor<?x10x12xf32>
    %102 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%101, %cst_10 : tensor<?x10x12xf32>, tensor<12xf32>) outs(%18 : tensor<?x10x12xf32>) {
    ^bb0(%in: f32, %in_47: f32, %out: f32):
      %125 = arith.mulf %in, %in_47 : f32
      linalg.yield %125 : f32
    } -> tensor<?x10x12xf32>
    %103 = linalg.generic {indexing_maps = [#map, #map2, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%102, %cst_9 : tensor<?x10x12xf32>, tensor<12xf32>) outs(%18 : tensor<?x10x12xf32>) {
    ^bb0(%in: f32, %in_47: f32, %out: f32):
      %125 = arith.addf %in, %in_47 : f32
      linalg.yield %125 : f32
    } -> tensor<?x10x12xf32>
    %collapsed_41 = tensor.collapse_shape %103 [[0, 1], [2]] : tensor<?x10x12xf32> into tensor<?x12xf32>
    %104 = tensor.empty() : tensor<12x48xf32>
    %transposed_42 = linalg.transpose ins(%cst_8 : tensor<48x12xf32>) outs(%104 : tensor<12x48xf32>) permutation = [1, 0] 
    %105 = tensor.empty(%25) : tensor<?x48xf32>
    %106 = linalg.fill ins(%cst_0 : f32) outs(%105 : tensor<?x48xf32>) -> tensor<?x48xf32>
    %107 = linalg.matmul ins(%collapsed_41, %transposed_42 : tensor<?x12xf32>, tensor<12x48xf32>) outs(%106 : tensor<?x48xf32>) -> tensor<?x48xf32>
    cf.assert %29, "negative values not allowed in new dimensions"
    %108 = tensor.empty(%30) : tensor<?x48xf32>
    %109 = linalg.generic {indexing_maps = [#map4, #map5], iterator_types = ["parallel", "parallel"]} ins(%cst_7 : tensor<48xf32>) outs(%108 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x48xf32>
    cf.assert %33, "mismatched size for broadcast"
    %110 = linalg.generic {indexing_maps = [#map5, #map5, #map5], iterator_types = ["parallel", "parallel"]} ins(%107, %109 : tensor<?x48xf32>, tensor<?x48xf32>) outs(%105 : tensor<?x48xf32>) {
    ^bb0(%in: f32, %in_47: f32, %out: f32):
      %125 = arith.addf %in, %in_47 : f32
      linalg.yield %125 : f32
    } -> tensor<?x48xf32>
    %expanded_43 = tensor.expand_shape %110 [[0, 1], [2]] output_shape [%35, 10, 48] : tensor<?x48xf32> into tensor<?x10x48xf32>
    %111 = tensor.empty(%35) : tensor<?x10x48xf32>
    %112 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_43 : tensor<?x10x48xf32>) outs(%111 : tensor<?x10x48xf32>) {
    ^bb0(%in: f32, %out: f32):
      %125 = arith.divf %in, %cst_22 : f32
      %126 = math.erf %125 : f32
      %127 = arith.addf %126, %cst_2 : f32
      %128 = arith.mulf %127, %cst_3 : f32
      %129 = arith.mulf %in, %128 : f32
      linalg.yield %129 : f32
    } -> tensor<?x10x48xf32>
    %collapsed_44 = tensor.collapse_shape %112 [[0, 1], [2]] : tensor<?x10x48xf32> into tensor<?x48xf32>
    %113 = tensor.empty() : tensor<48x12xf32>
    %transposed_45 = linalg.transpose ins(%cst_6 : tensor<12x48xf32>) outs(%113 : tensor<48x12xf32>) permutation = [1, 0] 
    %114 = affine.apply #map3()[%35]
    %115 = tensor.empty(%114) : tensor<?x12xf32>
    %116 = linalg.fill ins(%cst_0 : f32) outs(%115 : tensor<?x12xf32>) -> tensor<?x12xf32>
    %117 = linalg.matmul ins(%collapsed_44, %transposed_45 : tensor<?x48xf32>, tensor<48x12xf32>) outs(%116 : tensor<?x12xf32>) -> tensor<?x12xf32>
    cf.assert %29, "negative values not allowed in new dimensions"
    %118 = tensor.empty(%30) : tensor<?x12xf32>
    %119 = linalg.generic {indexing_maps = [#map4, #map5], iterator_types = ["parallel", "parallel"]} ins(%cst_5 : tensor<12xf32>) outs(%118 : tensor<?x12xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?x12xf32>
    %120 = arith.cmpi eq, %114, %30 : index
    cf.assert %120, "mismatched size for broadcast"
    %121 = linalg.generic {indexing_maps = [#map5, #map5, #map5], iterator_types = ["parallel", "parallel"]} ins(%117, %119 : tensor<?x12xf32>, tensor<?x12xf32>) outs(%115 : tensor<?x12xf32>) {
    ^bb0(%in: f32, %in_47: f32, %out: f32):
      %125 = arith.addf %in, %in_47 : f32
      linalg.yield %125 : f32
    } -> tensor<?x12xf32>
    %122 = arith.divsi %114, %c10 : index
    %expanded_46 = tensor.expand_shape %121 [[0, 1], [2]] output_shape [%122, 10, 12] : tensor<?x12xf32> into tensor<?x10x12xf32>
    %123 = arith.cmpi eq, %dim, %122 : index
    cf.assert %123, "mismatched size for broadcast"
    %124 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%87, %expanded_46 : tensor<?x10x12xf32>, tensor<?x10x12xf32>) outs(%18 : tensor<?x10x12xf32>) {
    ^bb0(%in: f32, %in_47: f32, %out: f32):
      %125 = arith.addf %in, %in_47 : f32
      linalg.yield %125 : f32
    } -> tensor<?x10x12xf32>
    return %124 : tensor<?x10x12xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_12_torch.float32_5: "0x04000000798512BED8BF19BD9156623D0A89FE3D1F7805BE99218D3DC23E0CBECF570DBEB71EB9BD532D9CBCD31E253D44CFE0BD",
      torch_tensor_12_48_torch.float32: "0x04000000869FF43D465CEBBCB6C7A93D4B5D0C3E49B7863D475004BE1AC1943DB481613DA91CE53DEFCB11BE00CDB53DACF6F13D6C8209BE4E6C773C3F59FC3DA6FED6BD7EFC413DD49E823D0CF31A3DA4F4123EB308F23D419DFD3D4F6293BC1EEDF73DFEBC09BE28849FBD5AE5FCBC399F2FBD0C86083E036D8B3D3350BE3D7912C93D16D1DCBDC4F288BC53A9AC3CB7C4193D4602983DC23E6BBDE74432BDF157F73DADAB1EBD9B56CDBD4A6EC83D5F2BC83D036239BD5D63ECBCAA1EDABD43DBF6BDAF525E3D218F7CBD1754EB3D88B1ECBD6E70A3BC483E4C3BABEC973DA93DEF3D142FC83D981F823D1BAE87BDBC1AD3BDAB3904BEE29CEA3B94590F3E2C97E0BC861CC7BB2CD0D6BD9581353D5868BB3D53B811BE1024D0BDA7F4DA3D0EFA0B3D0F7013BCBC5DD33CC1C6B3BCCA9DCEBD3C1C0ABEB06BC23DDEA18CBC0E915BBD739918BD973AA1BD071B2FBD0BC0FDBD7E36DD3D306A713D401495BD63C949BD659E843D52ED5ABDC0E51B3DA3C8223D8E14BABD2119143DA1B0103C6C16013E0FE955BD0AFB17BD28B1FE3DF063F1BDE7DA2A3C41680E3E008A84BDE0B10D3E8326033E7981093EBBA861BCD1B4053ED3CC80BD845F4ABD179D5F3D11C8F93C7BF5A23D72750C3E620BB9BD73E29C3DFBCB453D6DF39B3DBC2A8C3D13275DBDC3A1E9BDAE98EC3D4590A8BDBCFCBC3D63CD0CBE708FCCBC3684C83ADC95CC3C58273F3CFD4A3A3DC2A783BC03CA103D2043123E4F45BFBDA71C01BC5EAD61BD81AF013E5A0CFD3D5DF980BB77EE4CBDAFA4B6BD1184D33DBED922BC76330B3E4392A83D195F013EB6CCE93D7518C0BD280C2D3D2C2675BDE651943DFF9E54BC0BB94C3C1E71CCBD191804BEE8A15E3D4763093D5C6A4D3CADC5C83D6EDF76BDF6DD513D95CEA2BDF7FEF43CBCF806BDD704CF3DFE3F013E875E003E80C2D43BB350AE3DA0AC13BE3266ADBD2053D33C5B04533AF711E8BD64D682BD11108ABDB16F12BE0C89613CD382C93DFBF26F3D6D738CBD9CB807BE697CEEBD6D762F3B7659CB3D276C6FBDE0D9A0BD06B19DBD52B84CBC4D5C0CBE416D02BE9C7E113E5DFA8CBDAF43D5BCD02D1EBD3DD801BE8C73D0BC6EFA343D601070BDB693C9BBABFE34BA252313BEDED1D63DC3C7EE3D428BC93DBB2642BDB0789A3D8C7A0ABEB54112BDFA7BF0BCD0C850BD8D4E783DA8B186BDD80B89BC83B62ABD4CCC0ABEB543C3BC4D84FABD165EAC3D31FD9D3D9D750A3E638746BD6083F03BAD9FE73CD289133E1C7A073E85FC98BD9887FBBD403605BEC5598EBD108AF83D7A8E463D5E9B0E3E7B1BDB3D3A23093B2A35B7BD1354103EDF1FED3D73F57F3D307AA1BDC5DEE83DA63C573C8476C33D00C0763DC4F79C3D42B101BE0FE8A3BD614BB13DD056F6BC9F9500BE2569063EFA8F4CBB5D75EE3D6D0CE7BD7F8C4B3D65B05EBDF1C978BD9D9DF6BC2ED55ABD96FAA13D50A8E0BCB621E03D45E7063D6FB3B6BC85BDAABD875607BEDA772CBD78DE08BE0711DBBC189B1A3B036618BC923491BDE32ACD3D547AA63DE8A811BDD69669BDC8D7B93D4F97003E395507BEA678FFBC07765BBC860D56BDF85BFC3DEBA7AEBC79A0FA3D6E0D3B3A044280BC096DACBD7C9444BD1A813E3DA6C1823D2548A8BBEED40C3EC698CCBD34AD623D121F053ED099CDBCA3AEEA3D49EE1B3B6D5CDDBD3F2CA2BD690E5C3D13D87FBD16310E3D7E79113E43D2483DD8525DBC68C6133D5D4FAABDB261F8BD7434DEBDA00AF8BD7FA7F23C7450E63C713E7BBD829210BE3621A03D63BAA7BDB666C5BCA9DBF7BD5DC4A6BDB2A0763DF7B509BE9390A8BD6D9FDD3D8C9997BDBF0876BDCDFE25BD78B77C3D24E8C1BD3A1C6D3C4D73713D9DAB2BBC6BCDD53C1280E1BD61A4853D8CF35C3D085094BCF66CF4BDDC776C3DB9E4C03D3FD0CEBC39548B3DDA225B3DA7766CBDC52A24BCA120133E9BA1323A7455EBBD7B762CBC7C0F933DDDFB40BD77CD9ABDF882F33DAC609C3D36E2C8BC07A2F13B4A1C7ABC0142093DED16A83B42E1B2BD1C12DB3CE767773BF5E4183C3D4D61BD037B173DDA09EFBDB1B9303D7C2FA03DDB2082BCED9FE5BD708B09BAB2D856393976FFBD2D14D1BD1DB5083EC60EDD3D03D3A33D22C8CC3DB797633DBB5CA63DD5C8C33D431C0ABD914F96BC66C7D23D9B055AB85858C0BDE235E5BDDC52A53D9FDAF43DB691E53DADC6C43C9B0CCC3D9EB307BEA3F8D4BD22380EBEDE29EE3DC52FABBA6A1D88BD6E0C483DE04E5DBD5F95BDBD0507643D9B7FD83CDFAFD3BDE2B3C2BD75998A3D19C5E03D7C83403C257A94BD41BD8E3D2638CE3CB66501BE7290BFBDC566013D6AE9B63DECEE3DBD22EF8E3D2812B7BDB76F0D3E62A1D23D7E79DD3C0083833D27D54D3D486FAEBD04F8A4BAC5A61D3D997105BDD6BB0D3EA8FD63BD47FF03BECDBA8CBD282C09BE6597F33DF7B284BD85FACFBD82A27FBC162EC7BD536A9ABD9AB3963D0CF0DDBD7D678B3DBA90D73DB1BDA9B93A42833DB295A5BD3584E63DA7940F3E0D7E0C3D27B0063EA4CA12BE77D481BCF3EFEA3C9F7700BE97D98F3D435161BD42D455BD3389EABD1FB2713DC716D7BD30EAFABCF850833D10B1DE3DCFAF053D9B8B5CBDC49380BDC4EAA53DDB61DB3C0FD7F83DE0A35E3DFD21EE3D2133EEBDD0A4ED3DF2D087BDC5411EBD5C78623A79BDDDBC5FE3E93CA2B4033E5D9EB0BDDEAC363DE193EDBD3BA8B93C7A85F33D0452C73DC524FD3D6B04A03D5FA743BCAF5C1A3DD90977BD34EAFA3D8F02943DA55BD8BD6798FF3D485E0CBB533ED2BBF5CD21BDF2FB1BBD8FB8EC3B7B4F90BD737C09BE5D4498BD094CEBBC2539DF3D5076D93D861CB1BD219BB5BBC8A12ABD73239EBDA0ECCFBC64224DBD473AA53DD79992BDEAEAB53C2ED0A6BDC28438BDBBB4E83D531F91BDCD320EBC66280D3EC7594A3D367696BD2D7BB1BD26524FBDCA2239BDAAB3803D9F7003BD324FF93D2E31A2BD5EDF38BD283F573DC115EC3DD4620D3E2D41BD3C2D5CC73BD77084BD7D05A73DA158ABBD6B651BBD7610F7BD8F160EBE603AA53DD8A8203CC2A5EB3D7F38EB3D6A1E9B3DF8986C3DA96D19BD97FF9C3D67258E3DACA94C3DC68788BBE39DB03CCCE0273AE286D6BDEE3D093DB94FD9BD596D8F3D901FB0BD321E41BDDA308CBDB152E93D5C2BD0BD69F0963D0841943D7803D13D1621143DD525A13DA9ACE93D43E8E83C4E05493D6E24E7BD4B941EBD5F6C563C5F428F3CBFDF50BD",
      torch_tensor_48_torch.float32: "0x040000008851FB3DC9EF843E276F893E568286BE298943BEC071F4BDAD813CBED2D08D3ED5DBD0BCEF1544BE558A03BEE34723BEBF34F13D91EB80BE8CCF89BE78B291BE5A87FE3D9529123ED29737BE499B923DB9355A3E66CE2B3D492D7ABD0CB8AE3C2C93FDBC06D6143ED0B748BEB4E6153EE79B263E3C1933BE0161713E262B913E1512E9BDFB97A5BDC850133EEA9467BE22CCE93D6BEE893DDC533A3EAC6180BE2F9575BE99C3043E82F5D43D9D9189BE94D824BE403C87BEEAC653BE496005BE",
      torch_tensor_48_12_torch.float32: "0x04000000C24FA8BDFA5A49BEE795813E4B4543BD93B986BE32A994BC88A4393E8398993D32F1BA3D0AA1DB3CB469DC3D760C90BDA02EEBBDC7268ABE5CB05EBE801D003EDB072FBEFDA2293D47B5BC3D5C70A73C83A73FBED0588D3EA7E42BBE4822733EA7276BBEC0368EBD8BCC203E3C8EF1BDCA51783EDE6B4BBE403D78BE0F4B05BE3A233F3DD916883E0D1F0DBEA46ED33D3C3894BDE03580BDAF5B593EA31665BE162DFB3C7AFE8A3E5F7A22BD8884653EED10B6BD12F36D3E19F98EBEEC692ABDCAAF4FBDE999BF3D54F2E73D20F8623EBB2930BD098E3BBCB76E4A3EF3F69FBD6391813EF8D044BEC5E5FFBCBC087EBCB1E6033ED1184A3EBF6A3BBDD1E674BE1A78123E43D9B03DC07CED3D1F5936BEBE3F3E3EB8FD8B3E0233CD3CCD0D8ABEB3824F3EEB2C5BBEE4E6873D61D32B3D695A0ABE04DBCD3DDA3284BE26A7863DE4653BBEA7B7FFBCAC17183D6ED67B3ED1090DBEC95F3D3EDD3416BDE6630CBEA5B480BE5A9C87BE3D58903E597293BD953D6C3C8E48A03D5DEE483E304A7C3E48BD6F3EED015BBE47713DBD6CEB2EBEBCE428BE073D8C3DD6BB8A3E1ACF6CBE84E6323EAF4219BEBF4D66BD2EA46A3EA1B685BDC154D73CE8A24EBE30A17B3EB3D918BD933358BE861CAD3DDA2D52BE3C906ABE3210903C015E6A3E524DA7BD76210B3EAA047E3EE90F443EDF0F1BBEB19D01BD360BBABD90B36DBE1223FA381D6C5E3EE80C793ED6A3DC3CD246863D38F2FFBD49225F3E9101F6BD78574DBE7E15363D292E313EB94185BEA09B853EE8ACD43D7D1A4FBE60B37EBDD23A803E11CC62BED6CBACBD75E7C13DA17C81BE9A0C223E28E0193EB755373E08763CBEEA35933EE7382FBE6F8E933E06D88DBED5AF83BEF88E353EAC27F73CDB6C883C5DB123BE26FFF7BD87DCACBD57FB8FBE3DCB753CCE1E513DBB2280B927EBBE3DE43D8C3E42319D3DA96CD8BD254FF3BDEF203DBEF5EA4CBE6F6D3EBDD32051BDBA80033E19B4FCBDF3A76B3E446B4FBEBD14573AA3DC843EC6F8923E5B3B2BBE3F9F523D7BAB0B3D18980ABE4542CCBD7521A03D618D4DBED417433D6AD4FF3D16FAE8BD518A753E5BA19BBC761E063E725E923E92B6B4BD1DA2203E361AA9BDF9B72CBD8B6248BD3811EBBAD556DFBD34928A3D1537323C43613B3EA7536FBD2C25ED3C54ECDBBDDA8D77BEF23DEF3D974C173DC6C4ECBDD1E3C7BDF89C9A3DE0CC55BD6E2B413E81F3853C0952DF3D13CB003EED0F91BD5BCBFF3DB2225A3EA1A6593CD063673DD0DA2B3C87AA4C3ECD9AF9BD42221DBE6ACF003E46A280BEEBA7973B02F207BEAE1B433EF09B89BEE23B333E843A923EEA3F6F3D7E8F9DBC117D913E4EA7FCBD8180BDBC387201BEC93823BD027E803DBCEC1D3D0A545FBD32C793BE752D723C021A0CBCE1E0313D9281623E24AA8F3E53602FBE1C7593BC84E1ECBD843888BE341957BE8CB88A3ED45A2C3E9EC81E3E9047243EC4D96ABE2C5AF83CA98F893ED9F824BEC87B833E51649B3D46F84F3E0044FDBD4447083E3D0683BEE82796BC9B32C53DB34CB13DFF5C773E053D913EAF76863E3D77463ED6D34F3E069118BDEC6665BED378DBBD39BE04BD75BD1FBE931A173E9787CF3DDFC83E3DF3CF8E3D33D6813E0456D73DF59C81BEA19256BE7D49023E6C23213DCC29103ECB9C93BED16688BE9345353ED7143D3EC1B785BED169E03DF5D166BEDADC5F3ED783B93DF524923E33BB91BEFF488EBEA7DB473EC438833E391C353EA386443E6CFA78BE34F6553EE88B8BBE9913843D66A141BE19D3EABD595E513D5D73E8BDBB153BBD0C178CBEB55B8BBEFA02E53DBB3EFABD8DD733BE9847E9BD0DAD71BE2C4E6CBE80E1303EF23C163E69801D3DE67921BEEDB1C43D0E7B543C794253BE7C717E3D7594863EF06091BE0BF992BE257F173D8D985E3E21DF33BE8325823D07CE4F3E5847B63D10E37F3D2F77933ED793403E5C4126BE4968CC3CFD03173E0259823E800D93BE1F12203E68A5ABBD04BB90BE863B833D35EE20BEF88F273D68EB3FBE39735EBE71A8C8BCFD99C6BD52E32C3E12E4CB3C58BC663E78965D3DF51BBEBDD938483EE239813CDDED5D3D3B25BEBD42CA873AA95863BD1E0DC9BCF18866BED8B1E8BA255D75BEA05F7EBDD8502B3E418C4DBE804047BED95B90BDE311A2BDF02A483D914C443D41E6153EA9A24BBE7CE3A6BC0F54253E3FB07F3EDF80ACBCC40A2BBE26F3A93DE256283E9BAD38BE63892BBEFAA7023EA3B1A5BC36998BBEC2702ABEF4C0EF3DDF85C8BDB5084C3EACAF693E6C012C3D80FFBABC41AABBBDAD286FBC5439573D03CC61BEBC4B8DBD15E275BE906D353E3D403CBEF705873ED76698BD065829BE07060E3EEA45303D3BB14C3E97CFF63D18628EBE5DF73A3E30AA5EBDEBA502BE5BB93B3EAC97573E4DE881BEE6D5D5BC5CC0723E6EF7E43D6809793E139BCABD3D1123BE31317E3EB16DF63D13E38D3EECF1F6BD0FCC3DBE16980ABDC62A8BBE03BDE73D99085A3E58EC8D3D3DA9E9BCE08F123E76A23BBE0296903E35F792BEFE958DBEFFB38BBD4276713EB7C7EC3CE60CE33DE4AD58BECB9AD73D7F2004BD36F8EC3D85C4503E307E003E7A29C9BCD9AB91BC856539BE37D7D5BD2418403E6412EDBDD894373EAD6EEABDFCB089BD9850C93BEBA187BEDCE63CBB4E5DEEBC8A72D4BC915E6CBD050C693EC6265A3EE95848BECF50093EB9DD67BE47A77BBEA1B8B43DBC048B3B9DE609BE268E8EBEA0E0E4BD7676C53D31CE88BE8F958FBE0A04163D31F454BE737C81BEA6C8E3BD9B5E3EBDE34E86BEEE6145BE7D0E9B3C6F5F8BBE853126BD33DF3EBE5BEC4CBED05CE83DD88563BEB00460BEBE93283E4A125D3DD99A863EE1069EBDE7C70EBE39DBDABCA56EBF3AB170613EE73893BE9C60A8BCC2C2023EA3C822BE473516BE06DB0E3E129F8DBEFF168C3D24DA64BEE2EE123EB8C07CBE03BD353EF4E98BBE6E7978BE99668B3B98EE683E45277DBE53DB03BEC7CF813EA54946BD85EDF43D582F8EBE57ECB9BDEC1D16BE3236793ED65FF53DCEB157BE0EA33E3DA67059BBB3E8F2BDE9CF28BE692FC4BD9C00693E68E753BE319252BE0866B6BDA68EA43BFAEEA03D85ED0D3C90518EBD383D33BEDD2954BD01FEEDBD92D36E3E1EDF8FBEA18D3CBEFE7F70BE141858BD165B663ED08D813E66AB80BEC7EB4CBC58822D3E1B4D023E3C21723E303103BC1E9D46BEF58C433EBFBBCABD2F0F193EE4B191BD",
      torch_tensor_12_torch.float32_4: "0x04000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_12_torch.float32_3: "0x040000000000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F",
      torch_tensor_12_torch.float32_2: "0x04000000616F763EA56502BEB5B5D13D338E803EDF13153EEA67273D24847B3E87F21E3D49C308BEFFD18B3E56ED8B3D0E3590BE",
      torch_tensor_12_12_torch.float32: "0x04000000E52F65BEA765B6BDEBC1013E81CA913E02FB293E942605BD6B49CF3DB30091BEA6797CBE4DEE093E296F27BEA7360E3E07AD50BE626A12BE377C73BE02421A3ED8F6F0BC257F633ED0F0363EE691233E5616183CC0C9B6BD0B8C80BDB8241D3D8C88123EC2184FBEE517783E5B9000BD13B377BE41F01FBE0CC7823E2C2B873EDAE788BE107D503EF324143E1BF92E3EA33C7A3EC5501FBE51B0BA3D00F1F13D99B2AEBD63D9C53D1C19AABD97C2363E7408A4BD3966DCBDF1D5943D7FB2D13D646C10BEF70BD13C0D502B3EE14AEBBC9BECB33D63978EBDBC37CF3D232256BEC2D22DBEA30B16BED3D4873E95159FBD859E4EBAEF370FBE878C933E7D5A903EA9F05EBE00A36FBEB41060BE907AB6BA6EB396BD637C41BEA30CD4BDF6645F3D33731ABE4600833DB59287BD113D0FBE4972223DF10F733EEED947BE5E9E5B3C9804DABDE909913E923A8CBE15B18DBE3CA4913E77063BBE3DB2623D5519CCBC6A1579BD710B84BD9ED63B3E2610623CE0E68FBE2F832EBEE38AC9BDA0C0143E7D4B3FBE775D8B3ED7AD83BD045154BD539F673E9092143E0BB57A3E76FD2A3E4858B3BDE91F44BE48F3AFBC05A7743EB16BC6BD1B1189BE395AF23D75E18F3E7F4EA8BD3BC474BE9F1086BEF127943D6210B3BCA24615BEE0006F3D1684E03D54196B3E4D80653EEFFC30BDA05382BE988E85BE3A008A3E4AAC023E0DDB003E21C37FBEDEDD883ED6048C3EBB71853ED65D79BE7B13DFBD264E4BBE8DF68B3E9907FEBD84F506BED3DE1A3E6DBE08BE589711BEDBDACEBC574EE3BCC54466BE",
      torch_tensor_36_torch.float32: "0x04000000D2E67A3EE71A9B3C170445BE09D2D3BD2C19813D005861BED9DB123E442F86BEAD148EBEF19C8FBE4ADE6FBDFEC5463E24E48BBEA2B3753E067FECBDB127AD3D9DAF573C8D4685BE0527753E6A2A1F3E0AEA923EA857153E5C1E43BEABB4763E4B317E3C122E0C3EFB056DBEF50BAABD861F91BE4445E6BD58157F3DAF1868BE9D74BC3D90AE1E3E9EB8243D84C845BE",
      torch_tensor_36_12_torch.float32: "0x04000000E8A30DBB13931E3E7E4B73BEC98B59BEB1B4E3BD53899E3D406BBBBB7A616A3E42DDD1BCD2709C3D9EABB2BDEA6B68BDBD338DBED6C543BE84B5F3BD08342F3C8DB9E93D665E313ED26648BE69B900BE83BCD63D2777753E435773BD15345D3EDA953EBD653BFA3CB5D4853E791C89BEF0173ABE48AC95BDCC73E6BDCA667F3EA49A3FBE701308BE3C854EBEDF6C8ABE3E8E2CBE9D197E3E55E7033E54450F3E67BD783C0B8D17BED50B483D6B008ABECE9755BE736418BEE2813A3E8A512D3E3F1903BE3DA82ABC680E3D3E3DEF923EAFA3EA3D50BC1F3DB032463E4B0D2EBEEE555C3DD22E65BEEAE04CBE2EB418BEA6C0053E8AC2ED3DF4192FBE949BB23D2847223EB83D15BDE195343C41FC883DA962373E15EB8D3E84CC63BECBA8D8BD9E59E83D06EC743E3B9E803EEF69823E44516B3D998680BEDB8BD93C58EE38BE8FBE89BE1752833ECFC3603EB16F93BE92505D3D7A3047BD4D9442BD805007BE285AE33D3F162FBE33BBD83D2F7D153E319D533E0B0FDD3DD64892BEC8C13FBE6499133E107B773D6E9866BED3362ABE580B8B3ECD2E473EF7E300BE38CC94BDACCB8CBEDC05AABB529B5EBEFF0364BE104D82BC9488313DF61DF2BD86672F3EDDE233BE5E1C863EB1934A3EFA4679BE5F2493BD146A553CF0832C3D11388C3D9701E83D4CA78D3CBE3B10BE52E00B3E51C78DBEC1342FBE26FF93BD09FE0FBEE6D2CEBD6C4872BE69847BBD9CBF7C3D519340BE08B972BC9F9B533ED21AF3BC9272033CD102CCBC664C6F3DCEF43B3E2B018C3E82B93B3E2D538C3E3607ABBCFFC584BE89230CBE2147493E7647F5BAB6ED12BE398662BE0C528ABEDC7D79BE3ED66FBD531C223EB8D01F3E6D8B8EBE5D64383EF94F67BE6EF979BDD7B7EFBD39C063BD822868BD3CA184BE313C7FBEFF0539BDB0A8743B014906BE03B5DE3DB70785BE7B989FBCCBFA813E0226F1BD2277853E941BD63D9E6285BE07073B3EA87108BD98F503BE53616C3E2AE06EBEF0C1FD3C738F77BD1518533E3808A53DFB090E3E39CAD03D952B8EBD00AB78BDE99973BEC22B203EDCB36A3E57424A3E1E8350BE28F1523C816150BE97B922BEEB3F2CBEBC0ACA3D672730BE2B60CEBBB7F7463C7F8D3E3ED6735FBE70EF4ABE3EA52BBE14E74E3EA384D4BD8C56793EE8C8D53D6BB9153DA3D40CBBC6BD69BD645A143DB8FF86BD2EEE04BB22DE163DF23867BE5CEF1ABE92B26E3E5AE56FBE28CFA9BC0D36923ED590D53D2FE9053C1E1680BE746F123E758D52BE8CD2A7BD085CC6BDBA192FBDEDEF4E3BDCD0733E719C133D8862843E01D3343E72E23ABE4D94043EF9F550BE7991FABD26E3AD3D3636C33D19C55D3E9D51BEBDE549F239FE2E183E16F08EBE2AB7553EE77074BE775F823BB40749BDB0AF1BBEE2471C3D9F70743E3ED2ACBD7A7F2FBEB4A6DABD4E7E92BEFE6E053EB2F70DBE9C4445BE294C2ABE7CF5293E338B1C3ECCE1623EBF71D63D6F70C5BD2C36A5BD00A9AE3D07FF723E96BEA03D04DD0BBEDAF40ABEEDBD8BBE42757F3D2EE325BEC2C683BE939A813ED6F73FBE5F8306BD7C60A93DC8AD163CF5E746BE4EF16EBEC79E6B3EEB8A403D623D753E4C32C6BDA424AE3DE53187BD465552BC160934BE57F2C73D5EEBBA3DCA21C3BBB2F684BDFD3736BE466C4C3EE30D5CBE6C32F23D9ACBC6BD819E0EBE2B6A543DA08D19BE8637883D0E34683D7C7B5BBEBFDE443DEBCFFB3D9604EA3D34D714BDFB5472BE194636BDA354CD3DC0B7D7BD2F69E03D5BDC443E89591ABE74923A3B9F76F43D9A59B93C9B89C53C7DA4133D4C6368BEFBD8B93C47B24C3EA52F853EBBBD2D3E6E721E3D0B0D0A3E15CE0FBE8AF674BE0F327EBEC972933E56A53B3EBC544CBE254EE73DE53A5F3EA7BE933EAD3C813E1205653E238A87BDA37ACFBD6CB4723E6CA6253E4CE331BE51E0843EC3D20E3ED524213EF54639BEF99DA93D3E41CFBDBBF8663E9FC354BD062AE63DBE05523D268AFB3D87E8C8BDB220103E68784EBEE886853DB80048BED9CF91BECE626DBEB75E693E94EE1F3E7BAB8A3E69D06C3E5DFE83BE9ABA49BEB20E3FBD6FF93FBE13444D3E7A7A5FBEAD3910BE38CA8EBED6D327BE8820733E3807723EA19A533E4F3E643E5A6C833EDA6297BDEB10023E56AE833E0F95C33DFBC0933E8951193EE5C2373EEEEACEBDAFD60D3EF6DD073DBE308DBD6FA226BE31DE25BE0A7663BE8E72463E5427523EDA9206BDBF0F2BBE3379643EFA083D3E7EC9AF3C95900BBE39D6873EB9C4F13DE96760BE5C758D3E3279603E4B7DD7BDBD2C263E65F527BE154D39BD45FF7A3ED86C433C590E51BECA99C5BDED7AA0BD1F1F64BDBD50E23CFDB0883E303A7D3C6F8436BE3A6A723CEEBC0D3E93A1123EE61487BE7C9553BD0EAD5BBE6542FCBD0302D53DB7EA51BE75C4DB3D",
      torch_tensor_12_torch.float32_1: "0x04000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000",
      torch_tensor_12_torch.float32: "0x040000000000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F0000803F"
    }
  }
#-}
