"""Hierarchies with a part taken out, to measure what that part adds."""

ABLATIONS = {
    "no_pose": "The pose pathway sees nothing",
    "no_motion": "The motion pathway sees nothing",
    "g1_bypassed": "Cells go to G2 and the read-out as they are",
    "g2_bypassed": "G1's output goes to STS, and G2 gives no evidence",
    "sts_bypassed": "STS gives no evidence",
    "all_bypassed": "The read-out alone, on the cells as they are",
    "g1_frozen": "G1 keeps random weights",
    "g2_frozen": "G2 keeps random weights, and learns only labels",
    "sts_frozen": "STS keeps random weights, and learns only labels",
    "label_matrix": "The result comes from STS's label matrix alone",
    "no_readout": "The result comes from the label matrices of G2 and STS",
}

VOICES = {
    "g2_bypassed": (1, 0, 0, 1),
    "sts_bypassed": (1, 1, 1, 0),
    "all_bypassed": (1, 0, 0, 0),
    "label_matrix": (0, 0, 0, 1),
    "no_readout": (0, 1, 1, 1),
}
"""Whether the read-out, the pose parts, the motion parts and STS count, where not all do."""
