#!/usr/bin/env bash
# Pre-train, fine-tune, evaluate and predict, from scratch at the smallest size.
# Usage: benchmarks/chain.sh DATA OUT
set -euo pipefail
bernie pretrain "$1/sogou-news" --size tiny --lexicon "$1/thuocl" --steps 240 --out "$2/pretrained"
bernie finetune "$1/thucnews-titles/dev.txt" --model "$2/pretrained" --epochs 2 --out "$2/titles"
bernie evaluate "$2/titles" "$1/thucnews-titles/test.txt" --json
bernie predict "$2/titles" --text 沪指午后大涨，银行股领跑
