#!/bin/sh
# Every figure of docs/accuracy.md, the headline runs first.
#   GWR_DATA=... scripts/accuracy.sh OUTPUT [RUN...]
# Each run writes to a folder of its name in OUTPUT; without names, all of them run. A name that ends in +boxes runs
# with the datasets' person boxes. GWR is the command to call, and OPTIONS are added to each call.
set -eu
output=${1:?give a folder for the results}
shift
data=$(realpath "${GWR_DATA:?set GWR_DATA to the folder with the datasets}")
[ $# -gt 0 ] || set -- ucf ucf+boxes ut ut+boxes utd utd+boxes weizmann kth alarms alarms+boxes home \
    tracks overlap watch-weizmann watch-utd watch-ut watch-ucf month camera parts-ucf parts-ut parts-utd
mkdir -p "$output"

# evaluate LEFT_OUT DATASET OPTION...: with the calibration that was fitted without LEFT_OUT, unless that is empty.
evaluate() {
    left_out=$1
    shift
    printf '## %s\n\n' "$run"
    case $run in *+boxes) set -- "$@" --own-boxes ;; esac
    # shellcheck disable=SC2086
    ${GWR:-gwr} evaluate "$@" ${left_out:+--fitted-without "$left_out"} --sampled --output "$output/$run" ${OPTIONS:-}
}

three_folds() {
    name=$1
    shift
    evaluate "$name" "$data/$name" --folds 3 "$@"
}

# rows FOLDER: the rows of its clip list, with whole paths.
rows() {
    tail -n +2 "$data/$1/clips.csv" | while IFS=, read -r file rest; do printf '"%s",%s\n' "$data/$1/$file" "$rest"; done
}

# UTD-MHAD's five gestures, and the five that Weizmann's people do on the spot.
ten_gestures() {
    echo file,label,subject
    rows utd_mhad_rgb
    for action in bend jack pjump wave1 wave2; do
        for file in "$data"/weizmann/*_"$action".avi; do printf '"%s",%s,%s\n' "$file" "$action" "$(basename "${file%_*}")"; done
    done
}

# Without UCF's jumping exercises, which are two of those gestures.
other_things() {
    echo file,label,subject
    rows ucf_exercise | grep -v ,Jump
    rows home
    printf '"%s",,\n' "$data/scenes/one-by-one-person-detection.mp4"
}

ten_gestures >"$output/gestures.csv"
other_things >"$output/other.csv"

for run in "$@"; do
    case ${run%+boxes} in
    ucf) three_folds ucf_exercise -p accuracy -p openset -p few ;;
    ut) three_folds ut_interaction -p accuracy -p openset -p few ;;
    utd) three_folds utd_mhad_rgb -p accuracy -p openset -p few -p events ;;
    weizmann) three_folds weizmann -p accuracy -p openset -p few -p events ;;
    kth)
        evaluate "" "$data/weizmann" --test "$data/kth_sample" --class walk --class run --class wave2 \
            --rename walking walk --rename running run --rename handwaving wave2
        ;;
    alarms) evaluate ucf_exercise "$output/gestures.csv" -p alarms --other "$output/other.csv" ;;
    home)
        evaluate "" "$data/home/spans.csv" -p events --class fall --class Walking \
            --rename "Falling (BW)" fall --rename "Falling (FW)" fall --rename "Falling (SW)" fall
        ;;
    tracks) three_folds weizmann -p crowds -p distractions -p driving --rooms "$data/scenes/rtabmap_loop" ;;
    overlap) for name in ucf_exercise home; do evaluate "" "$data/$name" --own-boxes -p overlap; done ;;
    parts-ucf) three_folds ucf_exercise -p ablation ;;
    parts-ut) three_folds ut_interaction -p ablation ;;
    parts-utd) three_folds utd_mhad_rgb -p ablation ;;
    watch-weizmann) three_folds weizmann -p watching -p questions ;;
    watch-utd) three_folds utd_mhad_rgb -p watching -p newcomer -p questions ;;
    watch-ut) three_folds ut_interaction -p watching ;;
    watch-ucf) three_folds ucf_exercise -p watching ;;
    month)
        three_folds utd_mhad_rgb -p lifelong --other-minutes 45 \
            --other "$data/home" --other "$data/ut_interaction" --other "$data/weizmann"
        ;;
    camera)
        three_folds weizmann -p views -p stream -p nobody --rooms "$data/scenes/rtabmap_loop" \
            --empty "$data/scenes/corridor/ref" --empty "$data/scenes/rtabmap_loop"
        ;;
    *)
        echo "there is no run named $run" >&2
        exit 2
        ;;
    esac
done
