#!/bin/bash
# Usage: run.sh SPECTRAL SCRIPT [TEST...]
# Runs each function of SCRIPT whose name starts with test_, in an empty folder, up to its first
# failing command.
PATH=$(dirname "$(realpath "$1")"):$PATH
PROJECT=$(realpath "$(dirname "$0")/../..")
export LC_ALL=C PROJECT
: "${SPECTRAL_SYSTEM:=linux}"

fail() {
    echo "$*" >&2
    return 1
}

# exits STATUS ARGUMENT...: runs the command with its output in ./out and its messages in ./err.
exits() {
    local wanted=$1 status=0
    shift
    spectral "$@" >out 2>err || status=$?
    [[ $status == "$wanted" ]] || fail "spectral $*: status $status, not $wanted: $(<err)"
}

# not_on SYSTEM...: skips the rest of a test that needs what those systems lack.
SKIPPED=77
not_on() { [[ " $* " != *" $SPECTRAL_SYSTEM "* ]] || exit $SKIPPED; }

ok() { exits 0 "$@"; }

# has FILE WORDS, lacks FILE WORDS
has() { grep -qF -- "$2" "$1" || fail "$1 lacks \"$2\": $(head -c 1500 "$1")"; }
lacks() { ! grep -qF -- "$2" "$1" || fail "$1 has \"$2\""; }

# refuses STATUS WORDS ARGUMENT...: the command fails with those words, and without results.
refuses() {
    exits "$1" "${@:3}"
    has err "$2"
    [[ ! -s out ]] || fail "a failed run wrote results"
}

same() { [[ $1 == "$2" ]] || fail "\"$1\" is not \"$2\""; }

# holds EXPRESSION: a comparison of numbers.
holds() { awk "BEGIN { exit !($1) }" || fail "false: $1"; }

# fact NAME: that line of the last summary.
fact() { sed -n "s/^$1   *//p" err; }

# column N [FILE]: that column of a CSV file without its header, on one line.
column() { tail -n +2 "${2:-out}" | cut -d, -f"$1" | paste -sd' '; }

# json FILE KEY...: a member, which CMake's parser finds.
json() {
    local file=$1
    shift
    # shellcheck disable=SC2016
    printf 'file(READ %s text)\nstring(JSON value GET "${text}" %s)\nmessage("${value}")\n' \
        "$file" "$*" >json.cmake
    cmake -P json.cmake 2>&1
}

# shellcheck disable=SC1090
source "$2"
names=("${@:3}")
[[ $# -gt 2 ]] || mapfile -t names < <(compgen -A function test_)
failures=0
for name in "${names[@]}"; do
    folder=$(mktemp -d)
    (
        set -eE -o pipefail
        trap 'echo "  at line $LINENO, from ${BASH_LINENO[*]}" >&2' ERR
        cd "$folder"
        "$name"
    )
    status=$?
    rm -rf "$folder"
    case $status in
    0) echo "ok     $name" ;;
    "$SKIPPED") echo "skip   $name" ;;
    *) echo "FAILED $name" && ((++failures)) ;;
    esac
done
((failures == 0 && ${#names[@]} > 0))
