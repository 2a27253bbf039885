//! Tries every choice of stalls, which is right and slow.

fn best(rents: &[u32]) -> u32 {
    match rents {
        [] => 0,
        [only] => *only,
        [first, rest @ ..] => best(rest).max(first + best(&rest[1..])),
    }
}

fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let rents: Vec<u32> = text.split_whitespace().skip(1).map(|it| it.parse().unwrap()).collect();
    println!("{}", best(&rents));
}
