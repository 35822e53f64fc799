#!/usr/bin/env bash
# Builds @tensorflow/tfjs-node against conda-forge's libtensorflow, for machines that cannot reach the download
# that its installer makes. Needs micromamba, a C++ compiler and Node's headers.
# Afterwards, NODE_PATH=FOLDER/node_modules lets Spanwatch find it.
set -euo pipefail

mkdir -p "${1:?usage: install-tfjs-node.sh FOLDER}"
cd "$1"
folder=$PWD

[ -d libtensorflow ] || micromamba create -q -y -p "$folder/libtensorflow" -c conda-forge 'libtensorflow=2.15.0=cpu*'
npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund @tensorflow/tfjs-node@4.22.0 node-gyp@10

cd node_modules/@tensorflow/tfjs-node
mkdir -p deps
ln -sfn "$folder/libtensorflow/lib" deps/lib
ln -sfn "$folder/libtensorflow/include" deps/include
node_prefix=$(node -p 'path.resolve(process.execPath, "../..")')
PATH="$folder/node_modules/.bin:$PATH" node-pre-gyp install --build-from-source --nodedir="$node_prefix"
