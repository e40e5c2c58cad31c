//! The real window, on a virtual X server.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use crate::{Folder, red_pixels, wait_until};

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Desktop {
    _server: Running,
    display: String,
    folder: Folder,
}

impl Desktop {
    fn new() -> Self {
        let folder = Folder::new();
        let mut server = Command::new("Xvfb");
        // Without -noreset, the server restarts whenever xdotool was its only client, and turns away
        // an editor that connects just then.
        server
            .args("-displayfd 1 -noreset -nolisten tcp -screen 0 1000x700x24 -fbdir".split(' '))
            .arg(folder.path(""));
        let mut server = Running(server.stdout(Stdio::piped()).spawn().expect("Xvfb is installed"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        Self { _server: server, display: format!(":{}", number.trim()), folder }
    }

    fn xdotool(&self, arguments: &str) -> Option<String> {
        let output = Command::new("xdotool")
            .args(arguments.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .expect("xdotool is installed");
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    fn start(&self, arguments: &str) -> Running {
        Running(
            self.folder
                .command(arguments)
                .env("DISPLAY", &self.display)
                .env("WINIT_X11_SCALE_FACTOR", "1")
                .spawn()
                .unwrap(),
        )
    }

    /// Waits for the window to have a title, which is a pattern, and gives it the keys.
    #[track_caller]
    fn focus(&self, title: &str) {
        let find = || self.xdotool(&format!("search --onlyvisible --name ^inbetween.-.{title}$"));
        wait_until(&format!("the window is called {title}"), || find().is_some());
        self.xdotool(&format!("windowfocus --sync {}", find().unwrap())).unwrap();
    }

    /// The server keeps its screen in an XWD file, which ends with the pixels.
    fn screen(&self) -> image::RgbaImage {
        let dump = std::fs::read(self.folder.path("Xvfb_screen0")).unwrap();
        let pixels = dump[dump.len() - 4 * 1000 * 700..]
            .chunks(4)
            .flat_map(|bgr| [bgr[2], bgr[1], bgr[0], 255]);
        image::RgbaImage::from_raw(1000, 700, pixels.collect()).unwrap()
    }
}

#[test]
fn the_window_shows_a_file_obeys_the_mouse_and_keys_and_quits() {
    let desktop = Desktop::new();
    let mut editor = desktop.start("twist.glb");
    desktop.focus("twist.glb");
    let red = || red_pixels(&desktop.screen());
    wait_until("the column is drawn", || red() > 3000);

    desktop.xdotool("key Home mousemove 470 250 sleep 0.5 click 1").unwrap();
    let outlined = || {
        desktop
            .screen()
            .pixels()
            .filter(|pixel| pixel[0] > 240 && (160..185).contains(&pixel[1]) && pixel[2] < 70)
            .count()
            > 300
    };
    wait_until("the click selects the column", outlined);
    desktop.xdotool("key h").unwrap();
    wait_until("the column is hidden", || red() < 300);

    desktop.xdotool("key ctrl+q").unwrap();
    wait_until("the editor quits", || editor.0.try_wait().unwrap().is_some());
    assert!(editor.0.wait().unwrap().success());
    assert!(
        std::fs::read_to_string(desktop.folder.path("inbetween/editor.json"))
            .unwrap()
            .contains("twist.glb")
    );
}

#[test]
fn a_killed_editor_offers_its_work_back_and_asks_before_it_quits() {
    let desktop = Desktop::new();
    desktop.folder.run("example bouncing-ball -o ball.glb");
    let (path, editor) = (desktop.folder.path("ball.glb"), desktop.start("ball.glb"));
    let untouched = std::fs::read(&path).unwrap();
    desktop.focus("ball.glb");
    desktop.xdotool("mousemove 470 250 key a key shift+d").unwrap();
    desktop.focus(r"ball.glb\*");
    drop(editor);
    assert_eq!(std::fs::read(&path).unwrap(), untouched);

    let mut editor = desktop.start("");
    desktop.focus("film");
    desktop.xdotool("key Return").unwrap();
    desktop.focus(r"ball.glb\*");
    desktop.xdotool("key ctrl+q").unwrap();
    wait_until("the question is answered, and the editor quits", || {
        desktop.xdotool("sleep 0.3 key Return");
        editor.0.try_wait().unwrap().is_some()
    });
    assert!(editor.0.wait().unwrap().success());
    let saved = inbetween_formats::open(&path).unwrap().document;
    assert!(saved.nodes[1].name == "Ball 2" && saved.clips[0].tracks.len() == 4);
    assert_eq!(std::fs::read_dir(desktop.folder.path("inbetween/recovery")).unwrap().count(), 0);
}

#[test]
fn a_new_device_keeps_the_scene_and_its_history() {
    let desktop = Desktop::new();
    let _editor = desktop.start("twist.glb");
    desktop.focus("twist.glb");
    let red = || red_pixels(&desktop.screen());
    wait_until("the column is drawn", || red() > 3000);
    desktop.xdotool("mousemove 470 250 key Home key a key Delete").unwrap();
    desktop.focus(r"twist.glb\*");
    wait_until("the column is gone", || red() < 300);

    desktop.xdotool("key F3 sleep 1 type restart").unwrap();
    desktop.xdotool("key Return").unwrap();
    let is_toast = |pixel: &&image::Rgba<u8>| pixel.0 == [52, 92, 158, 255];
    wait_until("the restart is told of", || {
        desktop.screen().rows().skip(676).flatten().filter(is_toast).count() > 2000
    });
    desktop.xdotool("key ctrl+z").unwrap();
    desktop.focus("twist.glb");
    wait_until("the column is drawn again", || red() > 3000);
}

#[test]
fn a_window_that_is_put_away_or_shrunk_to_nothing_comes_back_with_its_work() {
    let desktop = Desktop::new();
    let _editor = desktop.start("twist.glb");
    desktop.focus("twist.glb");
    let red = || red_pixels(&desktop.screen());
    desktop.xdotool("mousemove 470 250 key a key shift+d").unwrap();
    desktop.focus(r"twist.glb\*");
    let window = desktop.xdotool("getwindowfocus").unwrap();
    for [away, back] in
        [["windowunmap W", "windowmap W"], ["windowsize W 1 1", "windowsize W 1000 700"]]
    {
        desktop.xdotool(&away.replace('W', &window)).unwrap();
        wait_until("the window is gone", || red() == 0);
        desktop.xdotool(&format!("sleep 1 {}", back.replace('W', &window))).unwrap();
        wait_until("the column is drawn again", || red() > 3000);
    }
    desktop.focus(r"twist.glb\*");
}

#[test]
fn without_an_adapter_the_editor_says_what_to_install() {
    let desktop = Desktop::new();
    let mut command = desktop.folder.command("twist.glb");
    let output = command.env("DISPLAY", &desktop.display).env("WGPU_BACKEND", "metal").output();
    let (status, said) = output.map(|it| (it.status, it.stderr)).unwrap();
    let said = String::from_utf8_lossy(&said);
    assert!(status.code() == Some(1) && said.contains("Install a Vulkan driver"), "{said}");
}
