#!/usr/bin/env python3
"""Records counts.tsv again. It needs an NVIDIA GPU, and ncu on the PATH.

    python3 crates/sim/tests/checks/ncu/record.py
"""
import csv
import ctypes
import pathlib
import random
import subprocess
import sys

HERE = pathlib.Path(__file__).resolve().parent
BYTES = 32768
METRICS = {
    "load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "store_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "load_conflicts": "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum",
    "store_conflicts": "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum",
    "load_passes": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
    "store_passes": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
}

# The element that a lane uses, or None if it rests.
EVERY_SIZE = {
    "contiguous": lambda l: l,
    "broadcast": lambda l: 0,
    "shifted by 1": lambda l: l + 1,
    "reversed": lambda l: 31 - l,
    **{f"stride {s}": lambda l, s=s: l * s for s in (2, 3, 4, 8, 16, 32, 33)},
    "two rows": lambda l: l // 16 * 64 + l % 16,
    "one row twice": lambda l: l % 16,
    "two columns": lambda l: l // 16 * 32,
    "pairs": lambda l: l // 2,
    "one lane": lambda l: 5 if l == 7 else None,
    "first 20 lanes": lambda l: l if l < 20 else None,
    "even lanes": lambda l: None if l % 2 else l,
}
WIDE = {
    **{f"lane / {n}": lambda l, n=n: l // n for n in (4, 8, 16)},
    **{f"lane % {n}": lambda l, n=n: l % n for n in (2, 4, 8)},
    **{f"lane / {n}, one bank": lambda l, n=n: l // n * 16 for n in (2, 4, 8, 16)},
    **{f"lane % {n}, one bank": lambda l, n=n: l % n * 16 for n in (2, 4, 8, 16)},
    **{f"first {n} lanes": lambda l, n=n: l if l < n else None for n in (2, 3, 8, 9, 16, 17)},
    **{f"first {n} lanes, one bank": lambda l, n=n: l * 16 if l < n else None for n in (2, 3, 4, 8, 16)},
    **{f"every {n}th lane, packed": lambda l, n=n: None if l % n else l // n for n in (4, 8, 16)},
    **{f"every {n}th lane, one bank": lambda l, n=n: None if l % n else l * 16 for n in (4, 8, 16)},
    "last 16 lanes": lambda l: l if l >= 16 else None,
    "alternate pairs": lambda l: l // 4 * 2 + l % 2,
    "outer and inner pairs": lambda l: l // 4 * 2 + (l % 4 in (1, 2)),
    "pairs, then alternate pairs": lambda l: l // 2 if l < 16 else l // 4 * 2 + l % 2,
    "pairs and alternate pairs by eights": lambda l: l // 2 if l & 8 else l // 4 * 2 + l % 2,
    "pairs and alternate pairs by fours": lambda l: l // 2 if l & 4 else l // 4 * 2 + l % 2,
    "pairs, then contiguous": lambda l: l // 2 if l < 16 else l,
    "pairs but for one lane": lambda l: 14 if l == 31 else l // 2,
    "halves interleaved": lambda l: l % 16 * 2 + l // 16,
    "quarters interleaved": lambda l: l % 8 * 4 + l // 8,
}


def random_pattern(seed):
    """Random elements, in which lanes may rest, or agree with a neighbour."""
    rng = random.Random(seed)
    span = rng.choice((4, 16, 64, 512))
    resting = rng.choice((0, 0, 0.3, 0.8))
    ignored = rng.choice((0, 0, 1, 2, 3))
    elements = [int(rng.random() * span) for _ in range(32)]
    rests = [rng.random() < resting and lane != seed % 32 for lane in range(32)]
    return lambda l: None if rests[l] else elements[l & ~ignored]


def patterns():
    for size in (1, 2, 4, 8, 16):
        rules = {**EVERY_SIZE, **(WIDE if size > 4 else {})}
        rules.update({f"random {n}": random_pattern(100 * size + n) for n in range(30 if size > 4 else 4)})
        for name, rule in rules.items():
            yield name, size, [rule(lane) for lane in range(32)]


def launch_all():
    """Runs under ncu: one launch of one warp for each pattern. Prints the GPU's name."""
    cuda = ctypes.CDLL("libcuda.so.1")

    def call(name, *arguments):
        if code := getattr(cuda, name)(*arguments):
            sys.exit(f"{name} failed with code {code}")

    context, module, kernel, buffer = (ctypes.c_void_p() for _ in range(4))
    gpu = ctypes.create_string_buffer(100)
    call("cuInit", 0)
    call("cuDeviceGetName", gpu, len(gpu), 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    call("cuModuleLoadData", ctypes.byref(module), (HERE / "copy.ptx").read_bytes())
    call("cuMemAlloc_v2", ctypes.byref(buffer), ctypes.c_size_t(BYTES))
    for _, size, elements in patterns():
        call("cuModuleGetFunction", ctypes.byref(kernel), module, f"copy{size}".encode())
        offsets = (ctypes.c_int32 * 32)(*(-1 if e is None else e * size for e in elements))
        arguments = (ctypes.c_void_p * 2)(ctypes.addressof(buffer), ctypes.addressof(offsets))
        call("cuLaunchKernel", kernel, 1, 1, 1, 32, 1, 1, BYTES, None, arguments, None)
        call("cuCtxSynchronize")
    print("GPU", gpu.value.decode())


def record():
    ncu = ["ncu", "--clock-control", "none", "--cache-control", "none", "--csv", "--metrics", ",".join(METRICS.values())]
    run = subprocess.run([*ncu, sys.executable, __file__, "--launch"], capture_output=True, text=True)
    lines = run.stdout.splitlines()
    rows = csv.DictReader(line for line in lines if line.startswith('"'))
    counts = {(int(row["ID"]), row["Metric Name"]): row["Metric Value"] for row in rows}
    if run.returncode or not counts:
        sys.exit(f"ncu recorded nothing:\n{run.stdout}{run.stderr}")
    gpu = next(line[4:] for line in lines if line.startswith("GPU "))
    table = [[f"# Counted by ncu on an {gpu}, and written by record.py."], ["# pattern", "bytes", *METRICS, "elements"]]
    for launch, (name, size, elements) in enumerate(patterns()):
        measured = [counts[launch, metric] for metric in METRICS.values()]
        table.append([name, str(size), *measured, " ".join("-" if e is None else str(e) for e in elements)])
    (HERE / "counts.tsv").write_text("".join("\t".join(row) + "\n" for row in table))


if __name__ == "__main__":
    launch_all() if sys.argv[1:] == ["--launch"] else record()
