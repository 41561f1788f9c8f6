//! Supplies Z3: the makers' own build, fetched once into the user's data folder.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The wheels that may be installed, pinned by hash.
const REQUIREMENTS: &str = "z3-requirements.txt";
const FOLDER: &str = "z3-5.5.0.0";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-env-changed=Z3_LIBRARY_PATH_OVERRIDE");
    println!("cargo:rerun-if-changed={REQUIREMENTS}");
    let library = match env::var_os("Z3_LIBRARY_PATH_OVERRIDE") {
        Some(own) => PathBuf::from(own),
        None => fetched_library()?,
    };
    let library = library.display();
    // A folder that has been deleted counts as changed, so it is fetched again.
    println!("cargo:rerun-if-changed={library}");
    println!("cargo:rustc-link-search=native={library}");
    println!("cargo:rustc-link-arg=-Wl,-rpath,{library}");
    println!("cargo:library={library}");
    Ok(())
}

fn fetched_library() -> Result<PathBuf, Box<dyn Error>> {
    let folders = directories::ProjectDirs::from("", "", "tenon").ok_or("no home folder")?;
    let installed = folders.data_dir().join(FOLDER);
    if !installed.exists() {
        fs::create_dir_all(folders.data_dir())?;
        let staging = tempfile::tempdir_in(folders.data_dir())?;
        install_wheel(&staging.path().join(FOLDER))?;
        // Another build may have won the race, which is just as good.
        if let Err(error) = fs::rename(staging.path().join(FOLDER), &installed)
            && !installed.exists()
        {
            return Err(error.into());
        }
    }
    Ok(installed.join("z3").join("lib"))
}

fn install_wheel(target: &Path) -> Result<(), Box<dyn Error>> {
    let status = Command::new("python3")
        .args(["-m", "pip", "install", "--quiet", "--no-deps", "--only-binary", ":all:"])
        .args(["--require-hashes", "-r", REQUIREMENTS, "--target"])
        .arg(target)
        .status();
    match status {
        Ok(status) if status.success() => Ok(()),
        _ => Err("could not fetch Z3 with `python3 -m pip`: install python3-pip, or set \
                  Z3_LIBRARY_PATH_OVERRIDE to a folder that holds Z3 5.3 or later"
            .into()),
    }
}
