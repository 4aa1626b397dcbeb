"""From pixels to arrays: backbones, detectors, saliency and proposals."""
