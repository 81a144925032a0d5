# The main job, as a program or the command must do it however it was installed.

tells_moons_apart() { # examples/two_moons.c, whose points lie on the two moons in turn
    "$@" | cut -d, -f3 | diff - <(printf '0\n1\n%.0s' {1..100})
}

clusters_moons() { # the command
    local pairs
    pairs=$("$@" generate moons --quiet | "$@" cluster - -k 2 --ignore label --keep label --quiet |
        awk -F, 'NR > 1 { print $2, $NF }' | sort -u)
    [[ $pairs == $'0 0\n1 1' || $pairs == $'0 1\n1 0' ]]
}

starts_no_thread() { # examples/two_moons.c, whose job is too small for threads
    strace -qq -e trace=clone,clone3 -o "$1.calls" "$1" >/dev/null
    [[ ! -s $1.calls ]]
}

reference_lapack() { # prints CMake's settings for it, one a line
    local libraries
    libraries=/usr/lib/$(cc -print-multiarch)
    printf '%s\n' -DBLA_VENDOR=Generic "-DCMAKE_LIBRARY_PATH=$libraries/lapack;$libraries/blas"
}
