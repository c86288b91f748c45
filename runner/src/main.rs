//! The `docmuster` command.

mod cli;

// Trees and Y.Docs are many small allocations, made on one thread and often freed on another.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    // All output has been flushed. A plain return would let the allocator tidy up first, in vain.
    signal_hook::low_level::exit(cli::main() as i32)
}
