#!/bin/sh
# Every figure of docs/accuracy.md.
#   GWR_DATA=... scripts/accuracy.sh OUTPUT [RUN...]
# Each run writes to a folder of its name in OUTPUT; without names, all of them run. GWR is the command to call.
set -eu
output=${1:?give a folder for the results}
shift
data=${GWR_DATA:?set GWR_DATA to the folder with the datasets}
[ $# -gt 0 ] || set -- weizmann folds ablation gestures kth rgb depth skeletons lifelong

evaluate() {
    printf '## %s\n\n' "$run"
    ${GWR:-gwr} evaluate "$@" --output "$output/$run"
}

for run in "$@"; do
    case $run in
    weizmann)
        evaluate "$data/weizmann" -p accuracy -p few -p views -p stream -p nobody -p labels \
            --rooms "$data/scenes/rtabmap_loop" --empty "$data/scenes/corridor/ref" --empty "$data/scenes/rtabmap_loop"
        ;;
    folds) evaluate "$data/weizmann" --folds 3 -p mirror -p order -p incremental -p added -p untaught ;;
    ablation) evaluate "$data/weizmann" --folds 3 -p ablation ;;
    gestures) evaluate "$data/utd_mhad_rgb" --folds 2 -p added -p untaught -p ablation ;;
    kth)
        evaluate "$data/weizmann" --test "$data/kth_sample" --class walk --class run --class wave2 \
            --rename walking walk --rename running run --rename handwaving wave2
        ;;
    rgb) evaluate "$data/utd_mhad_rgb" ;;
    depth) evaluate "$data/utd_mhad_depth" --split odd -p accuracy -p added -p capacity ;;
    skeletons) evaluate "$data/utkinect" --split odd -p accuracy -p added -p untaught ;;
    lifelong)
        evaluate "$data/weizmann" --test-subject lyova --test-subject moshe --test-subject shahar -p lifelong \
            --other "$data/scenes/one-by-one-person-detection.mp4" --other "$data/utd_mhad_depth" \
            --other "$data/utd_mhad_rgb"
        ;;
    *)
        echo "there is no run named $run" >&2
        exit 2
        ;;
    esac
done
