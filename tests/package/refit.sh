#!/usr/bin/env bash
# Refits a wig with the sinew on PATH, in a folder of its own. Arguments go to the refit, whose exit
# code says whether the fit is good.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

sinew example wig . >/dev/null
sinew wig refit --source source.obj --hair hair.obj --target target.obj -o result.obj \
  --preview result.png "$@"
strands=$(grep -c '^l ' result.obj)
[[ $strands == "$(grep -c '^l ' hair.obj)" && -s result.png ]]
[[ $(grep '^v ' result.obj) != "$(grep '^v ' hair.obj)" ]]
echo "Refitted $strands strands."
