//! Finds the library, so that the built program knows where to look for it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const SONAME: &str = "libpolykern.so.0";

fn chosen_folder() -> Option<PathBuf> {
    let folder = PathBuf::from(env::var_os("POLYKERN_LIB_DIR").filter(|value| !value.is_empty())?);
    assert!(
        folder.is_absolute() && folder.join(SONAME).exists(),
        "POLYKERN_LIB_DIR is {folder:?}; set it to the absolute path of the folder that holds {SONAME}"
    );
    Some(folder)
}

/// An installed tree has this crate in share/polykern/rust.
fn own_tree_folder() -> Option<PathBuf> {
    let folder = Path::new(&env::var_os("CARGO_MANIFEST_DIR")?).join("../../../../lib").canonicalize().ok()?;
    folder.join(SONAME).exists().then_some(folder)
}

fn pkg_config_folder() -> Option<PathBuf> {
    let output = Command::new("pkg-config").args(["--variable=libdir", "polykern"]).output().ok()?;
    // It escapes a path for the shell.
    let folder = String::from_utf8(output.stdout).ok()?.trim_end_matches('\n').replace("\\ ", " ");
    output.status.success().then(|| folder.into())
}

fn main() {
    for variable in ["POLYKERN_LIB_DIR", "PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR"] {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    let folder = chosen_folder().or_else(own_tree_folder).or_else(pkg_config_folder).unwrap_or_default();
    let folder =
        folder.to_str().filter(|text| !text.contains('\n')).expect("the library's path is not one line of UTF-8");
    println!("cargo::rustc-env=POLYKERN_BUILD_LIB_DIR={folder}");
    println!("cargo::rustc-env=POLYKERN_SONAME={SONAME}");
}
