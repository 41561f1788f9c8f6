//! Tells the binary and its tests where the verifier's build put Z3.

fn main() {
    if let Ok(library) = std::env::var("DEP_TENON_Z3_LIBRARY") {
        println!("cargo:rustc-link-arg=-Wl,-rpath,{library}");
    }
}
