//! Keeps the best sums with and without the latest stall.

fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut with = 0;
    let mut without = 0;
    for rent in text.split_whitespace().skip(1).map(|word| word.parse::<u32>().unwrap()) {
        (with, without) = (without + rent, with.max(without));
    }
    println!("{}", with.max(without));
}
