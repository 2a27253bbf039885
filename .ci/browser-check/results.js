// CSVs of all three kinds, with results that the checks can predict.

/** A file name and a message that would run if they were taken for markup. */
export const MARKUP = "</script><img src=x onerror=console.error(1)>";

/** @param {string} header @param {(string | number)[][]} rows */
const csv = (header, rows) => [header, ...rows.map((row) => row.join(","))].join("\n");

/** @param {number} length */
const upTo = (length) => Array.from({ length }, (_, index) => index + 1);

/** Case `n` takes longer than case `n - 1`, and `auto` gets every hundredth wrong. */
const solved = ["auto", "reference"].flatMap((solver, rank) =>
  upTo(600).map((n) => {
    const side = 3 + Math.floor(n / 8);
    const time = (100 + n * n) * 20 ** rank;
    const check = rank === 0 && n % 100 === 0 ? ["fail", "expected 7"] : ["pass", ""];
    const answer = (n % 13) + (n % 17);
    return [`corpus/${n}.in`, 1, "walk", solver, "solved", answer, "", "", side, side, 1, 50, time, ...check];
  }),
);

export const CSVS = {
  "solve.csv": csv(
    "file,case,problem,solver,status,answer,x,y,width,height,targets,parse_ns,solve_ns,check,message",
    [...solved, [MARKUP, "", "", "", "invalid", "", "", "", "", "", "", "", "", "", MARKUP]],
  ),
  "judge.csv": csv("file,verdict,wall_ns,cpu_ns,memory_bytes,message", [
    ["corpus/1.in", "AC", 900, 800, 2 ** 20, ""],
    ["corpus/2.in", "TLE", 2e9, 19e8, 2 ** 24, "stopped after 2 s"],
  ]),
  "bench.csv": csv(
    "problem,workload,contestant,round,cases,parse_ns,solve_ns",
    upTo(5).flatMap((round) => [
      ["walk", "maze", "auto", round, 100, 5000, 90000 + 4000 * round],
      ["walk", "maze", MARKUP, round, 100, "", 2e6 + 1e5 * round],
    ]),
  ),
};
