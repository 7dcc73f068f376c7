#!/usr/bin/env bash
# Every model answer passes on a GPU. Each grader runs several programs, so only a few run at once.
source tests/tasks/lib.sh
need_gpu 'the model answers on a GPU'

for task in "${tasks[@]}"; do
    collect 4
    spawn expect "$task passes its model answer on the GPU" 0 'PASS: [^;]*on the GPU' \
        tools/grade.sh --gpu "$task" "$FOLDER/$task/answer.cu"
done
gather
finish
