"""The yardstick for speed: the same public models, run the obvious way in PyTorch.

Every second, DETR finds the people and SigLIP 2 looks at the highest. Every 15 s, it looks at everyone.
"""

import sys

import av
import torch
import transformers

from lessonlens.perception.detector import DEFAULT_DETECTOR
from lessonlens.perception.encoder import DEFAULT_ENCODER


@torch.inference_mode()
def run(path: str, seconds: float, with_students: bool) -> None:
    detector = transformers.AutoModelForObjectDetection.from_pretrained(DEFAULT_DETECTOR)
    encoder = transformers.AutoModel.from_pretrained(DEFAULT_ENCODER)
    for_detector, for_encoder = map(
        transformers.AutoImageProcessor.from_pretrained, (DEFAULT_DETECTOR, DEFAULT_ENCODER)
    )
    with av.open(path) as video:
        video.streams.video[0].thread_type = "AUTO"
        frames = video.decode(video=0)
        for second in range(int(seconds)):
            image = next(frame for frame in frames if frame.time >= second + 0.5).to_image()
            everyone = with_students and second % 15 == 0
            side = 800 if everyone else 480
            pixels = for_detector(image, size={"shortest_edge": side, "longest_edge": 2 * side}, return_tensors="pt")
            (found,) = for_detector.post_process_object_detection(
                detector(**pixels), 0.7, [(image.height, image.width)]
            )
            boxes = sorted(found["boxes"][found["labels"] == 1].tolist(), key=lambda box: box[1])
            if crops := [image.crop(box) for box in boxes[:1] + (boxes if everyone else [])]:
                encoder.get_image_features(**for_encoder(crops, return_tensors="pt"))


if __name__ == "__main__":
    run(sys.argv[1], float(sys.argv[2]), "--no-students" not in sys.argv)
