use crate::format::images::{decode, load};

#[test]
fn a_photo_is_turned_upright() {
    let mut jpeg = Vec::new();
    let left_is_white = image::GrayImage::from_fn(32, 16, |x, _| [if x < 16 { 255 } else { 0 }].into());
    left_is_white.write_with_encoder(image::codecs::jpeg::JpegEncoder::new(&mut jpeg)).unwrap();
    // An Exif segment whose one entry says to turn a quarter clockwise.
    let exif = b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let image = decode(&[&jpeg[..2], exif, &jpeg[2..]].concat()).unwrap();
    assert_eq!((image.width, image.height), (16, 32));
    assert!(image.pixels[0][0] > 250 && image.pixels[16 * 31][0] < 5);
}

#[test]
fn a_valid_tiff_is_never_called_damaged() {
    // One pixel of grey and alpha. Each entry is a tag and a short.
    let entries =
        [(256u16, 1u16), (257, 1), (258, 8), (259, 1), (262, 1), (273, 8), (277, 2), (278, 1), (279, 2), (338, 2)];
    let directory = entries.iter().flat_map(|&(tag, value)| [tag, 3, 1, 0, value, 0]);
    let words = [0x4949, 42, 10, 0, 0x8040, 10].into_iter().chain(directory).chain([0, 0]);
    match decode(&words.flat_map(u16::to_le_bytes).collect::<Vec<_>>()) {
        Ok(image) => assert_eq!(image.pixels, [[0x40, 0x40, 0x40, 0x80]]),
        Err(problem) => assert!(problem.message.contains("unsupported kind of TIFF"), "{}", problem.message),
    }
}

#[test]
fn an_image_that_will_not_load_is_named_as_the_file_to_watch() {
    let path = std::path::Path::new("no such.png");
    assert_eq!(load(path).unwrap_err().cause.as_deref(), Some(path));
}
