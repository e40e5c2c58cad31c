use image::{AnimationDecoder, RgbaImage, codecs::gif::GifDecoder};

use crate::{Folder, red_pixels};

impl Folder {
    fn render(&self, arguments: &str) {
        self.run(&format!("render twist.glb --size 120x90 {arguments}"));
    }

    pub(crate) fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }
}

fn mean_difference(a: &RgbaImage, b: &RgbaImage) -> f64 {
    a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

#[test]
fn a_frame_is_the_same_in_any_range_and_in_a_gif() {
    let folder = Folder::new();
    folder.render("--frames 20..29 -o a-###.png");
    folder.render("--frames 29..29 -o b.png");
    assert!(
        folder.picture("a-029.png") == folder.picture("b.png")
            && folder.picture("a-020.png") != folder.picture("b.png")
    );

    folder.render("--frames 20..29 -o a.gif");
    let file = std::io::BufReader::new(std::fs::File::open(folder.path("a.gif")).unwrap());
    let frames = GifDecoder::new(file).unwrap().into_frames().collect_frames().unwrap();
    let milliseconds: u128 =
        frames.iter().map(|frame| std::time::Duration::from(frame.delay()).as_millis()).sum();
    assert_eq!((frames.len(), milliseconds), (10, 330));
    assert!(mean_difference(frames[9].buffer(), &folder.picture("b.png")) < 1.5);
}

#[test]
fn a_video_goes_through_ffmpeg_and_its_absence_is_explained() {
    let folder = Folder::new();
    folder.run("render twist.glb --size 121x91 --frames 0..4 --output=-odd:name.mp4");
    let decoded = std::process::Command::new("ffmpeg")
        .arg("-i")
        .arg(folder.path("-odd:name.mp4"))
        .arg(folder.path("f%d.png"))
        .output()
        .unwrap();
    assert!(
        decoded.status.success()
            && red_pixels(&folder.picture("f5.png")) > 200
            && !folder.path("f6.png").exists()
    );

    let output = folder.command("render twist.glb -o b.mp4").env("PATH", "").output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("needs ffmpeg")
            && !folder.path("b.mp4").exists()
    );
}

#[test]
fn side_by_side_shows_the_collapse_on_the_left() {
    let folder = Folder::new();
    folder.render("--time 2 --compare --view front -o a.png");
    let [left, right] = [0, 60].map(|x| {
        red_pixels(&image::imageops::crop_imm(&folder.picture("a.png"), x, 40, 60, 10).to_image())
    });
    assert!(3 * left < right, "{left} against {right}");
}

#[test]
fn an_hdr_file_lights_the_scene() {
    let folder = Folder::new();
    image::Rgb32FImage::from_pixel(16, 8, image::Rgb([0.0, 0.6, 0.0]))
        .save(folder.path("green.hdr"))
        .unwrap();
    folder.render("--environment green.hdr --show surroundings --without grid -o a.png");
    assert!(
        folder
            .picture("a.png")
            .pixels()
            .all(|pixel| pixel[0] < 20 && pixel[1] > 20 && pixel[2] < 20)
    );
}
