"""Calls on CUDA arrays, for a mock of the driver, with a stand-in for PyTorch."""

import ctypes
import sys
import types
from pathlib import Path

import numpy as np
import tileir

CUDA = 2
ON_DEVICE = 1 << 55  # The mock sets this bit in a device's addresses.


class Header(ctypes.Structure):
    _fields_ = [("data", ctypes.c_uint64), ("device", ctypes.c_int * 2)]


def header(capsule):
    get = ctypes.pythonapi.PyCapsule_GetPointer
    get.restype, get.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
    return Header.from_address(get(capsule, b"dltensor"))


class DeviceArray:
    def __init__(self, values, device):
        self.values, self.device = np.array(values, np.float32), device

    def __dlpack__(self, **options):
        capsule = self.values.__dlpack__()
        header(capsule).data |= ON_DEVICE
        header(capsule).device[:] = CUDA, self.device
        return capsule


class Tensor(DeviceArray):
    def is_neg(self):
        return False


def show(result):
    capsule = result.__dlpack__()
    values = (ctypes.c_float * 3).from_address(header(capsule).data & ~ON_DEVICE)
    print("result", *values, "on", *header(capsule).device, flush=True)


def refused(function, *arguments):
    try:
        function(*arguments)
    except tileir.ArgumentError as error:
        print(error, flush=True)


module = tileir.compile(Path(sys.argv[1]), target="sm_90a")

# CHECK: retain device 1
# CHECK: launch scale on 0:
# CHECK: synchronize 0
# CHECK: result 9.0 18.0 27.0 on 2 1
# CHECK-NEXT: push context 2
# CHECK-NEXT: free on 0
show(module.twice(3, DeviceArray([1, 2, 3], 1)))

# CHECK: argument 1 {{.*}} must be in a GPU's memory
refused(module.twice, 3, np.ones(3, np.float32))
add = "!t = tensor<?xf32> func.func @f(%x: !t, %y: !t) -> !t { %z = arith.addf %x, %y : !t return %z : !t }"
arrays = DeviceArray([1], 0), DeviceArray([1], 1)
# CHECK: argument 1 {{.*}} is on GPU 1, but an earlier one is on GPU 0
refused(tileir.compile(add, target="sm_80").f, *arrays)
# CHECK: argument 0 {{.*}} must be in the host's memory
refused(tileir.compile(add).f, *arrays)

for name in "torch", "torch.utils", "torch.utils.dlpack":
    sys.modules[name] = types.SimpleNamespace(
        Tensor=Tensor,
        from_dlpack=lambda array: array,
        cuda=types.SimpleNamespace(
            current_stream=lambda device: types.SimpleNamespace(
                cuda_stream=10 * device + 15
            )
        ),
    )
# CHECK: launch scale on 25:
# CHECK-NOT: synchronize
# CHECK: result 4.0 8.0 12.0 on 2 1
# CHECK-NEXT: push context 2
# CHECK-NEXT: free on 25
show(module.twice(2, Tensor([1, 2, 3], 1)))
