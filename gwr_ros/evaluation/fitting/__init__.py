"""The code that makes the hierarchy's two data files: its priors and its calibration."""
