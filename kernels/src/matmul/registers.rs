//! Each thread owns 8 x 8 elements of `c`, in registers. Sixteen reads of shared memory then feed 64
//! products, where the tiled kernel needed two for each.

use cuda_std::{kernel, thread};
use warplab_device::{View2, View2Mut, shared, unroll};

/// The side of a block's tile of `c`.
pub const TILE: u32 = 128;
/// The threads in a block, which stand in a square.
pub const THREADS: u32 = SIDE * SIDE;
const SIDE: u32 = 16;
/// The rows, and the columns, that a thread owns.
const OWN: u32 = TILE / SIDE;
/// The columns of `a`, and rows of `b`, in shared memory at a time.
const DEPTH: u32 = 8;

/// Thread (tx, ty) owns rows `ty + 16i` and columns `tx + 16j` of the block's tile.
#[kernel(max_threads = 256, min_blocks = 2)]
pub fn matmul_registers(a: View2<f32>, b: View2<f32>, mut c: View2Mut<f32>) {
    let mut tile_a = shared![f32; TILE, DEPTH];
    let mut tile_b = shared![f32; DEPTH, TILE];
    let t = thread::thread_idx().x % THREADS;
    let (tx, ty) = (t % SIDE, t / SIDE);
    let (top, left) = (thread::block_idx().y * TILE, thread::block_idx().x * TILE);

    let mut sums = [[0.0; OWN as usize]; OWN as usize];
    for step in 0..a.cols().div_ceil(DEPTH) {
        for i in 0..TILE * DEPTH / THREADS {
            let (row, k) = (t / DEPTH + i * (THREADS / DEPTH), t % DEPTH);
            tile_a[(row, k)] = a.get_or((top + row, step * DEPTH + k), 0.0);
            let (k, col) = (t / TILE + i * (THREADS / TILE), t % TILE);
            tile_b[(k, col)] = b.get_or((step * DEPTH + k, left + col), 0.0);
        }
        // Nobody may read a cell before its owner has written it.
        thread::sync_threads();
        let own_a = tile_a.tile((ty, 0), TILE - SIDE + 1, DEPTH).unwrap();
        let own_b = tile_b.tile((0, tx), DEPTH, TILE - SIDE + 1).unwrap();
        unroll!(for k in 0..DEPTH {
            for i in 0..OWN {
                for j in 0..OWN {
                    let product = own_a[(i * SIDE, k)] * own_b[(k, j * SIDE)];
                    sums[i as usize][j as usize] += product;
                }
            }
        });
        // Nobody may overwrite a cell that another thread is still reading.
        thread::sync_threads();
    }

    unroll!(for i in 0..OWN {
        for j in 0..OWN {
            let (row, col) = (top + ty + i * SIDE, left + tx + j * SIDE);
            if row < c.rows() && col < c.cols() {
                c[(row, col)] = sums[i as usize][j as usize];
            }
        }
    });
}
