pub struct Start {
    pub files: Vec<std::path::PathBuf>,
    pub example: Option<inbetween_assets::Example>,
}
pub fn run(_: Start) -> std::io::Result<()> {
    Ok(())
}
