"""Perception: segmentation, tracking, and the policy's point-cloud and tactile features."""
