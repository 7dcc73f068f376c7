#!/usr/bin/env bash
# pmpp_sgemm on the stand-in runtime.
source tests/samples.sh
source tests/sgemm/blas.sh

compile=(tools/no_gpu/compile.sh -Wall -Wextra -Werror)

require 'it builds' "${compile[@]}" -fPIC -include tests/sgemm/named_card.h -c outer_product/sgemm.cu -o "$TMP/sgemm.o"
require 'a program links with it' "${compile[@]}" tests/sgemm/calls.cu "$TMP/sgemm.o" -o "$TMP/calls"
relay "$TMP/calls"
relay env CARD_MB=64 "$TMP/calls" cut
relay env CARD='Tesla T4' "$TMP/calls" large
if long_tests; then
    relay env CARD='NVIDIA A100-SXM4-40GB' "$TMP/calls"
    relay env CARD='NVIDIA A100-SXM4-40GB' "$TMP/calls" large
fi

# uses 'SMALL LARGE' CARD...: the cores that a small product and a large one get on those cards.
uses() {
    local card
    for card in "${@:2}"; do
        expect "$card: $1" 0 "^small: ${1% *}, large: ${1#* }\$" env CARD="$card" "$TMP/calls" cores
    done
}
uses 'tensor tensor' 'NVIDIA A100 80GB PCIe' 'NVIDIA H100 80GB HBM3' 'NVIDIA GB200' 'NVIDIA B300 SXM6 AC'
uses 'CUDA tensor' 'Tesla T4' 'Tesla V100S-PCIE-32GB'
uses 'CUDA CUDA' 'NVIDIA A10' 'NVIDIA L4' 'NVIDIA H20' 'NVIDIA GeForce RTX 4090' \
    'NVIDIA GeForce GTX 1660 Ti' 'NVIDIA RTX A1000' 'NVIDIA T400' 'NVIDIA RTX A3000 Laptop GPU'

require 'sampling.cu builds' "${compile[@]}" tests/sgemm/sampling.cu -o "$TMP/sampling"
relay "$TMP/sampling"

require 'the adapter builds' "${compile[@]}" -shared -fPIC tests/sgemm/adapter.cu "$TMP/sgemm.o" -o "$TMP/adapter.so"
if long_tests; then sizes=(0 1 2 5 17 65); else sizes=(0 1 5 33); fi
check_reference_blas "$TMP/adapter.so" "${sizes[@]}"
finish
