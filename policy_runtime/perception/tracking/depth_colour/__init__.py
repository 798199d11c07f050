"""The default tracker, which uses depth, colour and the EE pose. Start reading at `tracker`."""
