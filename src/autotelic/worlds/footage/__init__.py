"""What a memory learns from: text, captioned pictures, subtitled films and drawn shapes."""

SPECTROGRAM = (32, 32)
"""The bands of pitch, and the steps of time, of a sound."""
MEGABYTES = 256
"""The most in one file of text, captions or subtitles."""
