# Writes the report from what the parts have left so far. `run` includes this, and sets the variables.
# shellcheck shell=bash disable=SC2154

FAILURES_IN_FULL=20
LINES_AT_EACH_END=100

write_report() {
    # In one write, so that a run which is killed leaves a whole report.
    markdown >"$work/report" && cat "$work/report" >"$report"
}

markdown() {
    local part
    printf '# amp on a GPU\n\n**%s**\n\n' "$(headline "$(overall_status)")"
    if [[ -s $work/adapters ]] && ! grep -q ^hardware "$work/adapters"; then
        printf '**No GPU was found.** The adapter runs shaders on the CPU, so nothing here tells of a GPU.\n\n'
    fi
    machine | anonymous
    printf '\n| Part | Outcome | Seconds | Details |\n|---|---|--:|---|\n'
    for part in "${parts[@]}"; do
        echo "| $part | $(outcome "$part") | $(seconds_of "$part") | $(details "$part") |"
    done
    for part in "${parts[@]}"; do section "$part"; done
    if [[ -s $work/search ]] && ! grep -qs ^hardware "$work/adapters"; then
        printf '\n## The search for a GPU\n\n'
        printf "A GPU needs its maker's Vulkan driver. For AMD's and Intel's, Debian has \`mesa-vulkan-drivers\`.\n\n"
        if [[ -n ${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-} ]]; then
            printf "\`VK_DRIVER_FILES\` or \`VK_ICD_FILENAMES\` is set, which hides every driver that it does not name.\n\n"
        fi
        quote <"$work/search"
    fi
}

outcome() {
    local failures=("$work/$1"/failures/*)
    if ((${#failures[@]})); then
        echo FAILED
    elif [[ -f $work/$1/skipped ]]; then
        echo skipped
    elif [[ ! -d $work/$1 ]]; then
        echo 'not run'
    elif [[ -f $work/$1/unfinished || ! -f $work/$1/ended ]]; then
        echo unfinished
    else
        echo passed
    fi
}

overall_status() {
    local part outcomes=''
    for part in "${parts[@]}"; do outcomes+=$(outcome "$part"); done
    case $outcomes in
        *FAILED*) echo 1 ;;
        *passed* | *unfinished*) [[ $outcomes == *unfinished* || $outcomes == *'not run'* ]] && echo 3 || echo 0 ;;
        *) echo 2 ;;
    esac
}

headline() {
    $is_over || { echo "The run was not over when this was written, after $SECONDS s."; return; }
    case $1 in
        0) echo 'Everything that ran passed.' ;;
        1) echo 'Something failed.' ;;
        2) [[ -s $work/adapters ]] && echo 'Nothing ran.' || echo 'No GPU or other adapter was found, so nothing ran.' ;;
        3) echo 'Nothing failed, but the run did not finish.' ;;
    esac
}

machine() {
    local kind name driver limits
    if [[ -s $work/adapters ]]; then
        while IFS=$'\t' read -r kind name driver limits; do
            printf -- "- Adapter: %s, %s. Driver: %s.\n  \`%s\`\n" "$name" "$kind" "${driver:-unnamed}" "$limits"
        done <"$work/adapters"
        echo "- Found with $loader."
    fi
    echo "- Processor: $(grep -m 1 -oP '^model name\s*: \K.*' /proc/cpuinfo), $(nproc) threads," \
        "$(awk '/^MemTotal/ { printf "%.0f", $2 / 2 ^ 20 }' /proc/meminfo) GiB."
    echo "- System: $(grep -soP '^PRETTY_NAME="?\K[^"]*' /etc/os-release), Linux $(uname -r)," \
        "$(getconf GNU_LIBC_VERSION 2>/dev/null || echo 'no glibc'). The archive needs glibc $(<"$ARCHIVE/glibc")."
    echo "- Commit: $(<"$ARCHIVE/commit"). Run on $(date -u +%F) with $JOBS jobs, for $SECONDS of $limit s."
}

seconds_of() {
    if [[ -f $work/$1/seconds ]]; then
        cat "$work/$1/seconds"
    elif [[ -f $work/$1/start ]]; then
        echo $((SECONDS - $(<"$work/$1/start")))
    fi
}

details() {
    if [[ -f $work/$1/skipped ]]; then
        cat "$work/$1/skipped"
    elif [[ -f $work/$1/tally ]]; then
        sort "$work/$1/tally" | uniq -c | sort -rn | sed 's/^ *//' | paste -sd , | sed 's/,/, /g'
    fi
}

section() {
    local failures=("$work/$1"/failures/*) file
    [[ ${#failures[@]} -gt 0 || -s $work/$1/section ]] || return 0
    printf '\n## %s\n' "$1"
    if [[ -s $work/$1/section ]]; then
        echo
        anonymous <"$work/$1/section"
    fi
    for file in "${failures[@]:0:FAILURES_IN_FULL}"; do
        printf '\n### %s\n\n' "$(head -n 1 "$file")"
        tail -n +2 "$file" | quote
    done
    if ((${#failures[@]} > FAILURES_IN_FULL)); then
        printf '\n### The other failures\n\n'
        head -qn 1 "${failures[@]:FAILURES_IN_FULL}" | quote
    fi
}

# A program's output as a block, without the middle if it is long.
quote() {
    echo '~~~~text'
    anonymous | awk -v ends="$LINES_AT_EACH_END" '
        { lines[NR] = length($0) > 400 ? substr($0, 1, 400) " [...]" : $0 }
        END {
            for (n = 1; n <= NR; n++) {
                if (n <= ends || n > NR - ends) print lines[n]
                else if (n == ends + 1) print "[" NR - 2 * ends " lines left out]"
            }
        }' | iconv -c -f UTF-8 -t UTF-8
    echo '~~~~'
}

# Removes the names of the host and the user, and the folders that could hold a name, here or where it was built.
anonymous() {
    local rules=() path
    for path in "$ARCHIVE" "$work" "${HOME:-}"; do
        if [[ $path == /?* ]]; then rules+=(-e "s/$(literally "$path")\\b/~/g"); fi
    done
    sed -E -e 's,[^ ]*/registry/src/[^/]*/,,g' "${rules[@]}" -e 's,/(home|Users)/[^/ ]+,~,g' \
        -e "s/(^|[ /])$(literally "$(id -un 2>/dev/null)")([/@])/\\1USER\\2/g" \
        -e "s/(^|[^[:alnum:]_])$(literally "$HOSTNAME")([^[:alnum:]_]|$)/\\1HOST\\2/g"
}

# As a pattern for `sed -E`.
literally() {
    printf '%s\n' "$1" | sed 's,[][\\/.^$*+?(){}|],\\&,g'
}
