"""Reading one photo."""

import datetime
import warnings
from dataclasses import dataclass
from io import FileIO
from pathlib import Path

import av
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from lessonlens.errors import RecordingError
from lessonlens.media.files import open_file
from lessonlens.media.limits import MAX_PHOTO_MEGAPIXELS
from lessonlens.media.pixels import Orientation

FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "AVIF", "GIF")
HEIC_BRANDS = (b"ftypheic", b"ftypheix", b"ftypmif1")
EXIF_ORIENTATIONS = {
    2: Orientation(flip_x=True),
    3: Orientation(flip_x=True, flip_y=True),
    4: Orientation(flip_y=True),
    5: Orientation(transpose=True),
    6: Orientation(transpose=True, flip_x=True),
    7: Orientation(transpose=True, flip_x=True, flip_y=True),
    8: Orientation(transpose=True, flip_y=True),
}
PILLOW_ERRORS = (OSError, SyntaxError, ValueError, EOFError, RuntimeError)


@dataclass(frozen=True)
class PhotoFile:
    path: Path
    size: tuple[int, int]  # upright
    orientation: Orientation
    taken: datetime.datetime | None

    def load(self) -> av.VideoFrame | None:
        """Decode the photo as it is stored, or return None if it is damaged."""
        with open_file(self.path) as file, warnings.catch_warnings(action="ignore"):
            try:
                return av.VideoFrame.from_ndarray(np.asarray(_as_rgb(Image.open(file, formats=FORMATS))), "rgb24")
            except PILLOW_ERRORS:
                return None


def probe_photo(path: Path) -> PhotoFile | None:
    """Read a photo's header, or return None if the file is no photo."""
    if path.suffix.lower() in (".mjpeg", ".mjpg"):  # a row of JPEGs, which many a phone's photo is too
        return None
    with open_file(path) as file, warnings.catch_warnings(action="ignore"):  # Pillow warns of odd EXIF and large sizes
        try:
            image = Image.open(file, formats=FORMATS)
            if image.width * image.height > MAX_PHOTO_MEGAPIXELS * 1e6:
                raise _too_large(path)
            exif = image.getexif()
            if image.format == "GIF" and getattr(image, "is_animated", False):
                return None
        except UnidentifiedImageError:
            _refuse_unreadable_photo(path, file)
            return None
        except Image.DecompressionBombError as error:
            raise _too_large(path) from error
        except PILLOW_ERRORS as error:
            raise damaged_photo(path) from error
        # Pillow turns a TIFF upright by itself.
        turn = None if image.format == "TIFF" else EXIF_ORIENTATIONS.get(exif.get(ExifTags.Base.Orientation, 1))
        orientation = turn or Orientation()
        return PhotoFile(path, orientation.turn_size(image.size), orientation, _capture_time(exif))


def damaged_photo(path: Path) -> RecordingError:
    return RecordingError(f"{path} is an incomplete or damaged photo. Copy it again from the camera.")


def _too_large(path: Path) -> RecordingError:
    return RecordingError(f"{path} is past the limit of {MAX_PHOTO_MEGAPIXELS} megapixels. Export a smaller copy.")


def _refuse_unreadable_photo(path: Path, file: FileIO) -> None:
    file.seek(0)
    head = file.read(12)
    if head[4:] in HEIC_BRANDS:
        raise RecordingError(f"{path} is a HEIC photo, which lessonlens cannot read. Export it as JPEG.")
    if head.startswith((b"\xff\xd8\xff", b"\x89PNG")):
        raise damaged_photo(path)


def _capture_time(exif: Image.Exif) -> datetime.datetime | None:
    tags = exif.get_ifd(ExifTags.IFD.Exif)
    fraction = str(tags.get(ExifTags.Base.SubsecTimeOriginal, "")).strip("\0 ")[:6] or "0"
    text = str(tags.get(ExifTags.Base.DateTimeOriginal)).strip("\0 ")
    try:
        return datetime.datetime.strptime(f"{text}.{fraction}", "%Y:%m:%d %H:%M:%S.%f")
    except ValueError:
        return None


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):  # converting would clip these at 255 instead of scaling them
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
