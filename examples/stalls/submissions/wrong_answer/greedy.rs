//! Always lets the dearest stall that is still free, which is wrong.

fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let rents = text.split_whitespace().skip(1).map(|word| word.parse::<u32>().unwrap());
    let mut stalls: Vec<_> = rents.zip(1_usize..).collect();
    stalls.sort_unstable();
    let mut is_let = vec![false; stalls.len() + 2];
    let mut sum = 0;
    for &(rent, place) in stalls.iter().rev() {
        is_let[place] = !is_let[place - 1] && !is_let[place + 1];
        sum += if is_let[place] { rent } else { 0 };
    }
    println!("{sum}");
}
