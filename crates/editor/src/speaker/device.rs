//! The system's sound output.

use std::time::{Duration, Instant};

use super::RATE;

const BLOCK: usize = 480;

/// Plays what `fill` gives, telling it when each block will be heard, until it returns false.
///
/// ALSA is loaded only now, so that the program builds and starts on a machine without it. PipeWire
/// and PulseAudio both serve its default device.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "ALSA is a C library")]
pub(super) fn play(
    mut fill: impl FnMut(&mut [[f32; 2]], Instant) -> bool + Send + 'static,
) -> Result<(), String> {
    use std::ffi::{c_char, c_int, c_long, c_uint, c_ulong, c_void};
    type Pcm = *mut c_void;
    const PLAYBACK: c_int = 0;
    const FLOAT: c_int = if cfg!(target_endian = "little") { 14 } else { 15 };
    const INTERLEAVED: c_int = 3;
    const LATENCY_MICROSECONDS: c_uint = 50_000;

    // SAFETY: the signatures and constants are those of <alsa/pcm.h>. The handle is used only between
    // a successful open and the close, and each write is of as many frames as `frames` holds.
    unsafe {
        let alsa = libloading::Library::new("libasound.so.2")
            .map_err(|_| "ALSA (libasound.so.2) is not installed")?;
        macro_rules! function {
            ($name:literal, $signature:ty) => {
                alsa.get::<$signature>($name).map_err(|cause| cause.to_string())?
            };
        }
        let open = function!(
            b"snd_pcm_open",
            unsafe extern "C" fn(*mut Pcm, *const c_char, c_int, c_int) -> c_int
        );
        let set_params = function!(
            b"snd_pcm_set_params",
            unsafe extern "C" fn(Pcm, c_int, c_int, c_uint, c_uint, c_int, c_uint) -> c_int
        );
        let delay = function!(b"snd_pcm_delay", unsafe extern "C" fn(Pcm, *mut c_long) -> c_int);
        let write = function!(
            b"snd_pcm_writei",
            unsafe extern "C" fn(Pcm, *const c_void, c_ulong) -> c_long
        );
        let recover =
            function!(b"snd_pcm_recover", unsafe extern "C" fn(Pcm, c_int, c_int) -> c_int);
        let close = function!(b"snd_pcm_close", unsafe extern "C" fn(Pcm) -> c_int);

        let (mut pcm, mut frames): (Pcm, _) = (std::ptr::null_mut(), [[0.0; 2]; BLOCK]);
        if open(&mut pcm, c"default".as_ptr(), PLAYBACK, 0) < 0 {
            return Err("there is no sound device".into());
        }
        let mut works = set_params(pcm, FLOAT, INTERLEAVED, 2, RATE, 1, LATENCY_MICROSECONDS) >= 0;
        let mut next = Instant::now();
        while works {
            // A device that never blocks, such as ALSA's null one, must not be fed faster than time goes.
            std::thread::sleep(
                next.saturating_duration_since(Instant::now() + Duration::from_millis(200)),
            );
            next = next.max(Instant::now()) + lasting(BLOCK);
            let mut queued = 0;
            let queued = if delay(pcm, &mut queued) < 0 { 0 } else { queued.max(0) as usize };
            if !fill(&mut frames, Instant::now() + lasting(queued)) {
                break;
            }
            let written = write(pcm, frames.as_ptr().cast(), BLOCK as c_ulong);
            works = written >= 0 || recover(pcm, written as c_int, 1) >= 0;
        }
        close(pcm);
        if works { Ok(()) } else { Err("the sound device stopped working".into()) }
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn play(
    mut fill: impl FnMut(&mut [[f32; 2]], Instant) -> bool + Send + 'static,
) -> Result<(), String> {
    let (finished, finish) = std::sync::mpsc::channel();
    let parameters = tinyaudio::OutputDeviceParameters {
        sample_rate: RATE as usize,
        channels_count: 2,
        channel_sample_count: 4 * BLOCK,
    };
    // One block is playing while the next is filled.
    let device = tinyaudio::run_output_device(parameters, move |samples| {
        if !fill(samples.as_chunks_mut().0, Instant::now() + lasting(4 * BLOCK)) {
            let _ = finished.send(());
        }
    });
    let _device = device.map_err(|cause| cause.to_string())?;
    finish.recv().map_err(|_| "the sound device stopped working".into())
}

fn lasting(frames: usize) -> Duration {
    Duration::from_secs_f64(frames as f64 / f64::from(RATE))
}
