#!/usr/bin/env python3
"""Prints ncu.tsv: what ncu counts for some bulk copies and some forms of wgmma.

Usage, on a GPU and in the repository's root: record_ncu.py PATH/TO/warplab-agreement
"""
import collections
import csv
import re
import subprocess
import sys
import tempfile

# Each column is the sum of the metrics that its pattern matches.
METRICS = {
    "bytes loaded": "l1tex__m_xbar2l1tex_read_bytes_mem_global_op_tma_ld",
    "bytes stored or reduced": "l1tex__m_l1tex2xbar_write_bytes_mem_global_op_tma_(st|red)",
    "tensor operations": "sm__ops_path_tensor_src_(fp16|bf16_dst_fp32|tf32_dst_fp32|fp64|int8|fp8)",
}
CASES = """
    bulk.load.4096 bulk.store.4096 bulk.load.8192 bulk.store.8192 bulk.reduce.add.f32 mbarrier.ring
    bulk.tensor.load.2d.inside bulk.tensor.load.3d.end bulk.tensor.load.4d.before bulk.tensor.load.5d.outside
    bulk.tensor.store.5d.inside bulk.tensor.store.2d.end bulk.tensor.load.ragged.f32
    cluster.multicast.1x1x1 cluster.multicast.2x1x1 cluster.multicast.3x1x1 cluster.multicast.8x1x1
    wgmma.m64n104k16.f16.f16.f16.width wgmma.m64n256k16.f32.bf16.bf16.width wgmma.m64n112k32.s32.s8.u8.width
    wgmma.m64n16k16.f32.f16.f16.registers wgmma.m64n16k16.f32.f16.f16.fresh wgmma.m64n16k8.f32.tf32.tf32.fresh
    wgmma.m64n16k32.f32.e4m3.e5m2.fresh wgmma.m64n16k32.f16.e4m3.e4m3.registers
""".split()

metrics = ",".join(f"regex:^{pattern}\\.sum$" for pattern in METRICS.values())
ncu = ["ncu", "--clock-control", "none", "--csv", "--print-units", "base", "--metrics", metrics]
with tempfile.TemporaryDirectory() as kept:
    text = subprocess.check_output([*ncu, sys.argv[1], "work", kept, *CASES], text=True)
counts: collections.Counter[tuple[str, str]] = collections.Counter()
for row in csv.DictReader(line for line in text.splitlines() if line.startswith('"')):
    for column, pattern in METRICS.items():
        if re.fullmatch(pattern + r"\.sum", row["Metric Name"]):
            counts[CASES[int(row["ID"])], column] += int(row["Metric Value"].replace(",", ""))
print("# case", *METRICS, sep="\t")
for case in CASES:
    print(case, *(counts[case, column] for column in METRICS), sep="\t")
