#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d1, 0, 0)>
module {
  func.func @forward(%arg0: tensor<?x5x9x11xf32>) -> tensor<?x5x9x11xf32> {
    %c0 = arith.constant 0 : index
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant dense_resource<torch_tensor_5_torch.float32_7> : tensor<5xf32>
    %cst_1 = arith.constant dense_resource<torch_tensor_5_torch.float32_6> : tensor<5xf32>
    %cst_2 = arith.constant dense_resource<torch_tensor_5_torch.float32_5> : tensor<5xf32>
    %cst_3 = arith.constant dense_resource<torch_tensor_5_torch.float32_4> : tensor<5xf32>
    %cst_4 = arith.constant dense_resource<torch_tensor_5_5_3_3_torch.float32_1> : tensor<5x5x3x3xf32>
    %cst_5 = arith.constant dense_resource<torch_tensor_5_torch.float32_3> : tensor<5xf32>
    %cst_6 = arith.constant dense_resource<torch_tensor_5_torch.float32_2> : tensor<5xf32>
    %cst_7 = arith.constant 1.000000e-05 : f64
    %cst_8 = arith.constant dense_resource<torch_tensor_5_torch.float32_1> : tensor<5xf32>
    %cst_9 = arith.constant dense_resource<torch_tensor_5_torch.float32> : tensor<5xf32>
    %cst_10 = arith.constant dense_resource<torch_tensor_5_5_3_3_torch.float32> : tensor<5x5x3x3xf32>
    %dim = tensor.dim %arg0, %c0 : tensor<?x5x9x11xf32>
    %padded = tensor.pad %arg0 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index):
      tensor.yield %cst : f32
    } : tensor<?x5x9x11xf32> to tensor<?x5x11x13xf32>
    %0 = tensor.empty(%dim) : tensor<?x5x9x11xf32>
    %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<?x5x9x11xf32>) -> tensor<?x5x9x11xf32>
    %2 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%padded, %cst_10 : tensor<?x5x11x13xf32>, tensor<5x5x3x3xf32>) outs(%1 : tensor<?x5x9x11xf32>) -> tensor<?x5x9x11xf32>
    %3 = tensor.empty() : tensor<5xf32>
    %4 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%cst_8 : tensor<5xf32>) outs(%3 : tensor<5xf32>) {
    ^bb0(%in: f32, %out: f32):
      %20 = arith.truncf %cst_7 : f64 to f32
      %21 = arith.addf %in, %20 : f32
      linalg.yield %21 : f32
    } -> tensor<5xf32>
    %5 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%4 : tensor<5xf32>) outs(%3 : tensor<5xf32>) {
    ^bb0(%in: f32, %out: f32):
      %20 = math.rsqrt %in : f32
      linalg.yield %20 : f32
    } -> tensor<5xf32>
    %expanded = tensor.expand_shape %cst_9 [[0, 1, 2]] output_shape [5, 1, 1] : tensor<5xf32> into tensor<5x1x1xf32>
    %expanded_11 = tensor.expand_shape %5 [[0, 1, 2]] output_shape [5, 1, 1] : tensor<5xf32> into tensor<5x1x1xf32>
    %6 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%2, %expanded : tensor<?x5x9x11xf32>, tensor<5x1x1xf32>) outs(%0 : tensor<?x5x9x11xf32>) {
    ^bb0(%in: f32, %in_19: f32, %out: f32):
      %20 = arith.subf %in, %in_19 : f32
      linalg.yield %20 : f32
    } -> tensor<?x5x9x11xf32>
    %7 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%6, %expanded_11 : tensor<?x5x9x11xf32>, tensor<5x1x1xf32>) outs(%0 : tensor<?x5x9x11xf32>) {
    ^bb0(%in: f32, %in_19: f32, %out: f32):
      %20 = arith.mulf %in, %in_19 : f32
      linalg.yield %20 : f32
    } -> tensor<?x5x9x11xf32>
    %expanded_12 = tensor.expand_shape %cst_6 [[0, 1, 2]] output_shape [5, 1, 1] : tensor<5xf32> into tensor<5x1x1xf32>
    %8 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%7, %expanded_12 : tensor<?x5x9x11xf32>, tensor<5x1x1xf32>) outs(%0 : tensor<?x5x9x11xf32>) {
    ^bb0(%in: f32, %in_19: f32, %out: f32):
      %20 = arith.mulf %in, %in_19 : f32
      linalg.yield %20 : f32
    } -> tensor<?x5x9x11xf32>
    %expanded_13 = tensor.expand_shape %cst_5 [[0, 1, 2]] output_shape [5, 1, 1] : tensor<5xf32> into tensor<5x1x1xf32>
    %9 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%8, %expanded_13 : tensor<?x5x9x11xf32>, tensor<5x1x1xf32>) outs(%0 : tensor<?x5x9x11xf32>) {
    ^bb0(%in: f32, %in_19: f32, %out: f32):
      %20 = arith.addf %in, %in_19 : f32
      linalg.yield %20 : f32
    } -> tensor<?x5x9x11xf32>
    %10 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%9 : tensor<?x5x9x11xf32>) outs(%0 : tensor<?x5x9x11xf32>) {
    ^bb0(%in: f32, %out: f32):
      %20 = arith.cmpf ugt, %in, %cst : f32
      %21 = arith.select %20, %in, %cst : f32
      linalg.yield %21 : f32
    } -> tensor<?x5x9x11xf32>
    %padded_14 = tensor.pad %10 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index):
      tensor.yield %cst : f32
    } : tensor<?x5x9x11xf32> to tensor<?x5x11x13xf32>
    %11 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%padded_14, %cst_4 : tensor<?x5x11x13xf32>, tensor<5x5x3x3xf32>) outs(%1 : tensor<?x5x9x11xf32>) -> tensor<?x5x9x11xf32>
    %12 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%cst_2 : tensor<5xf32>) outs(%3 : tensor<5xf32>) {
    ^bb0(%in: f32, %out: f32):
      %20 = arith.truncf %cst_7 : f64 to f32
      %21 = arith.addf %in, %20 : f32
      linalg.yield %21 : f32
    } -> tensor<5xf32>
    %13 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%12 : tensor<5xf32>) outs(%3 : tensor<5xf32>) {
    ^bb0(%in: f32, %out: f32):
      %20 = math.rsqrt %in : f32
      linalg.yield %20 : f32
    } -> tensor<5xf32>
    %expanded_15 = tensor.expand_shape %cst_3 [[0, 1, 2]] output_shape [5, 1, 1] : tensor<5xf32> into tensor<5x1x1xf32>
    %expanded_16 = tensor.expand_shape %13 [[0, 1, 2]] output_shape [5, 1, 1] : tensor<5xf32> into tensor<5x1x1xf32>
    %14 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%11, %expanded_15 : tensor<?x5x9x11xf32>, tensor<5x1x1xf32>) outs(%0 : tensor<?x5x9x11xf32>) {
    ^bb0(%in: f32, %in_19: f32, %out: f32):
      %20 = arith.subf %in, %in_19 : f32
      linalg.yield %20 : f32
    } -> tensor<?x5x9x11xf32>
    %15 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%14, %expanded_16 : tensor<?x5x9x11xf32>, tensor<5x1x1xf32>) outs(%0 : tensor<?x5x9x11xf32>) {
    ^bb0(%in: f32, %in_19: f32, %out: f32):
      %20 = arith.mulf %in, %in_19 : f32
      linalg.yield %20 : f32
    } -> tensor<?x5x9x11xf32>
    %expanded_17 = tensor.expand_shape %cst_1 [[0, 1, 2]] output_shape [5, 1, 1] : tensor<5xf32> into tensor<5x1x1xf32>
    %16 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%15, %expanded_17 : tensor<?x5x9x11xf32>, tensor<5x1x1xf32>) outs(%0 : tensor<?x5x9x11xf32>) {
    ^bb0(%in: f32, %in_19: f32, %out: f32):
      %20 = arith.mulf %in, %in_19 : f32
      linalg.yield %20 : f32
    } -> tensor<?x5x9x11xf32>
    %expanded_18 = tensor.expand_shape %cst_0 [[0, 1, 2]] output_shape [5, 1, 1] : tensor<5xf32> into tensor<5x1x1xf32>
    %17 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%16, %expanded_18 : tensor<?x5x9x11xf32>, tensor<5x1x1xf32>) outs(%0 : tensor<?x5x9x11xf32>) {
    ^bb0(%in: f32, %in_19: f32, %out: f32):
      %20 = arith.addf %in, %in_19 : f32
      linalg.yield %20 : f32
    } -> tensor<?x5x9x11xf32>
    %18 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg0, %17 : tensor<?x5x9x11xf32>, tensor<?x5x9x11xf32>) outs(%0 : tensor<?x5x9x11xf32>) {
    ^bb0(%in: f32, %in_19: f32, %out: f32):
      %20 = arith.addf %in, %in_19 : f32
      linalg.yield %20 : f32
    } -> tensor<?x5x9x11xf32>
    %19 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%18 : tensor<?x5x9x11xf32>) outs(%0 : tensor<?x5x9x11xf32>) {
    ^bb0(%in: f32, %out: f32):
      %20 = arith.cmpf ugt, %in, %cst : f32
      %21 = arith.select %20, %in, %cst : f32
      linalg.yield %21 : f32
    } -> tensor<?x5x9x11xf32>
    return %19 : tensor<?x5x9x11xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_5_torch.float32_7: "0x04000000FB953C3F7E75883F3CECB43F46955A3FD501343F",
      torch_tensor_5_torch.float32_6: "0x040000005336043F5045AE3F6827163FD0E1803FE43C6A3F",
      torch_tensor_5_torch.float32_5: "0x040000004F42363F14CCA43F89E4A13F141FB13FDB36973F",
      torch_tensor_5_torch.float32_4: "0x040000001FA9503F0D22013FA4E39C3FB886423F98942A3F",
      torch_tensor_5_5_3_3_torch.float32_1: "0x0400000012EA4BBD3CA12ABD6363343D25F7FA3D2504263D447390BD7C838FBD275310BE00EB033DEA53ABBD1C1908BEAFDA053E8A43C6BDB3EC8ABC84EE2E3DD59E9B3BE86DCDBD63C7F6BDF858F33D71DBC63C5648FD3D4BB24CBDB1DA333DF2A00BBD293BD9BB9BF0B9BD07814E3DAE0C413D0D8849BB045309BDD631BCBD8A20D33D6445E3BDD4237A3DA0504DBDE34B93BD8861DB3CCE969EBD28AF0C3D8FD1EF3C30AEE2BD9A53CB3C0609823D53B1713DD2B899BC8547FABD6940BCBC8710543DD9CA5EBD44C5673D2251CB3D68699FBDDAB0C03A0E7B7C3DBE6D3F3C11044C3C0C7C983C5A02F0BD4CF13F3CD768D33DD58D093E6770B33DB2A4A33C13948E3D6C8594BD2CFFFCBD1A4403BEB748183EC0CCC13D3C08D3BD1BE46E3D108DE63D1297183EB679053ED987EC3D15FC0BBD904856BD18AAFA3D2A15AB3DC9B8B7BDE73B093EDC81933DBE6DA63D7C5ABFBD052E2F3D4A0D56BDE58BEE3DEBBDDBBC68B66D3D06E9D83CFFE4813D497F4FBDBFDA943DDD3DD5BDF4E7093DE18FCEBD099816BED22BF5BD0406F13D502DA53DB5370F3EA094F43D8A5208BE4058D0BDC052C5BC3045C6BD6CFFD33DBACEE6BD8BF494BD097913BEDC54ADBDBF19FB3D35F7F93D308BDA3D91BAEB3DBDBB073ED7591CBDE954863DE3FF073E1BFF493D7999183EBF589E3DB2C9BD3D25B455BD847D923DA8528C3C21D211BD7219ACBDC34EABBDBBEBEABDA8F4CC3DB60BD93DB0FC8ABCECABB0BD63F7EB3D0D3CC33D588D353C522490BDAA4A0C3E88B2793DF3C3E7BD0019123ECDD5E73D798E5EBDE39FAB3D8577ADBDCF60BFBC479D013E92D5C93B84E9D7BDC7144CBD44BE25BD5B9AEBBCCFBC693C9A2C0D3E1AC4023CCA80BCBD765DFA3BEB62923DA470973D00830BBEE085DABC62E1E2BD244482BD5BFE5B3D1CCDD8BD8DF9623DA890013E1D31203C2C7ACBBD69C45ABD0A55053DE9BBE8BDD4AC973DD6950ABE8ABD12BEAC5214BE25BCF7BCD44ACD3D9F7A10BE76C2FD3D914074BD71D5323D71C2DE3B7DA509BE3D31FD3DB762A43D7CBB173E7C3D9A3D8384C9BDEECBFE3DB443033CFAC6903DF3CBF4BD9D9F2FBDEEE115BE8BD26DBD79B9033D4AB5EFBDD3A2423DCEE2A33D901FAA3C0A45CCBD13B4ECBD00613CBD5203863D8592163E1B8EAF3D788489BCBB15563D18C215BEAD6002BE52748E3DE2ECACBDA1E0923D0185D7BDA43797BD7078FBBD1C519F3DE7DD78BC21F5EA3DB9F0BC3D2DEFA83D36139D3B61C83CBD",
      torch_tensor_5_torch.float32_3: "0x040000007E29913FC3767D3FB4BEB23F09A4743F6AEF903F",
      torch_tensor_5_torch.float32_2: "0x04000000AC0A7F3F1855A23F75A6163FC0CC213F43B34E3F",
      torch_tensor_5_torch.float32_1: "0x04000000EC5E823F2C4D993FC666A63F3A39293FC142483F",
      torch_tensor_5_torch.float32: "0x040000001551593FF2D6663F24B7053F573A2B3F463C4B3F",
      torch_tensor_5_5_3_3_torch.float32: "0x040000005FC75D3D0084FD3D4652FBBC3C75E43DF1D5C4BC2138813C4F380A3E9D9B0DBE5232C0BDE3941ABD99026EBD87E3033E49E3C5BDE3898CBD1D4BD5BD0BF70EBEF636B2BD7A37033EC03A883D2FF8933DDF72003C6B859CBD5B9BCE3C09870EBE1099DCBDE3639DBDBD9FC03DAA00B33DE86587BD0541B0BBA941C33DDBC0173EA455723D66F9A43CB1B2CC3D94C2B3BDCC8FE33CF7B2ECBD0299D3BD3BB69DBD98238A3DB18E753D0CD8B4BD1C77383D9799A73DB3229ABC0482BA3B577A0D3D4E66BD3D9592123E0B45EBBDCCC35FBD5BF86F3D4EF4FC3D11D6043ED8B0063EEA08F33CA8BD04BE4EAE603CF6FEBEBD04430EBE9EA0073EDD22E83D854518BEA892E43CCEB8CDBCEDF5C8BC8FC08BBDEECE6A3D38D4B4BDCDD65F3D3F649A3DD58DDA3DFB4E643DFE1417BEB60BC6BD9670983DD498FF3C6F28EEBDE3CBAFBDB79A0F3E13B7CD3D161E85BD79AD19BDBE6911BE51992FBB41E8E5BD577EEBBD079306BC185BB73CB20E7ABD2A28B53D21C9B9BD51820A3E7638D13DEAB900BEBAF717BDD669DC3B522CB23C4DD1103D709D6F3D934C123CADF694BDAC76903DA56D12BEBAF3B4BDAED918BDF3B694BD539B55BD8D3AFABD09E201BDCD84023D1EE4C6BDDBAEFABB368CDA3DDA137BBC29C2873BA0B352BC7825F73CD31EC23D9A98103E95E1C13D4CED103E1CA330BCB72009BE18BC90BDFEE0CF3DBE527DBA46BF97BD0CF4E9BD57DB0EBE41D600BED5B3F7BC5A6DA73D790EA53D303813BE7670BE3DFFE5EEBD111601BD6F9477BD5838EBBCA2C5EFBCC0FA08BE88CD03BE6417BFBCC4AEFC3A6BB08ABDCA02663D976409BE64D424BC0F3E063E9C0E79BDAAD7093E28215D3D7AC209BE3F29C13D32EB8CBC7B4988BDE521F43DAFB5F6BD330A833CE3ADFFBC5C04DA3DC6712A3D7EB2923D27A3573D33D512BD5E6900BD1B97FBBD806CA53D5866F23D71E4D03DB759D7BD28DCD93B0037D7BDC60FA8BD12E6B1BD03AB503D56EEB5BDD52455BB2F7ECD3B51CDC43DDFC7E6BD3797D1BD5346B1BD2AB0D53DDE7C5BBDF4C1003EC6CB5C3D74A29A3C017391BA3068F1BCEA37993C206D0BBD384A89BAC5D09B3C36CEEEBD2404A0BD9986F63D70C3F7BDD1602FBC9701173EDC915C3D744D8A3B7D4904BEE03C973D3075D9BD87532DBD64DD4CBDD0D7B4BC4EB9D53ADBCFFB3DBC73983CFEB9083E26C1BA3D7703C1BD65ED883D57D0D7BD956481BD0D97333D259D493D010BE53D788F44BD123C7A39AD2C9D3D"
    }
  }
#-}
