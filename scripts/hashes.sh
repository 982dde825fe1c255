# Sourced by the scripts that try a build for another system against this machine's.

# Prints the state hashes from a `check` command, which are the arguments.
hashes() { "$@" --json - | grep -o '"state_hash": "[0-9a-f]*"'; }

# Prints every preset's and world's name, one to a line.
names() { "$1" list | awk '$2 != "scene" { print $1 }'; }

# same_hashes SECONDS PROGRAM OTHER: fails unless one thread of the first agrees with three of the other.
same_hashes() {
    local all expected
    echo "== Every preset and world has the hash that it has here"
    mapfile -t all < <(names "$2")
    expected=$(hashes "$2" check "${all[@]}" --seconds "$1" -t 1)
    hashes "$3" check "${all[@]}" --seconds "$1" -t 3 | diff <(echo "$expected") -
    echo "$(wc -l <<<"$expected") of ${#all[@]} agree"
}
