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

/** `auto` and a program on a sweep of sizes. @param {number} slowdown */
const benchmark = (slowdown) =>
  csv("problem,workload,contestant,round,cases,parse_ns,solve_ns,status,message", [
    ...[5, 10, 20, 40].flatMap((side) =>
      upTo(7).flatMap((round) => [
        ["walk", `noise ${side}x${side}`, "auto", round, 100, 50, slowdown * side ** 2 * (900 + round), "timed", ""],
        ["walk", `noise ${side}x${side}`, "./mine", round, 100, "", side ** 3 * (2000 + round), "timed", ""],
      ]),
    ),
    ["walk", "noise 5x5 (failed)", "./broken", 0, 1, "", 1000, "failed", "RE: exit status 3"],
  ]);

/** @param {string} program @param {string} verdict @param {number} time */
const verdicts = (program, verdict, time) =>
  csv(
    "file,verdict,wall_ns,cpu_ns,memory_bytes,message,program,case",
    upTo(30).map((n) => [`tests/${n}.in`, verdict, time * (20 + n + ((n * time) % 7)), time, 2 ** 21, "", program, ""]),
  );

/** Two runs of a benchmark, and three people's programs, of which the first only crashes. */
export const RUNS = {
  "before.csv": benchmark(1),
  "after.csv": benchmark(3),
  "carol/grid-problems/week-12/submissions/verdicts.csv": verdicts("./crash", "RE", 1e3),
  "alice/grid-problems/week-12/submissions/verdicts.csv": verdicts("./solution", "AC", 1e5),
  "bob/grid-problems/week-12/submissions/verdicts.csv": verdicts("./solution", "AC", 3e5),
};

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

/** A package in which `misfiled` never gives the wrong answer that its folder promises. */
export const PACKAGE = {
  "echo/problem.yaml": "problem_format_version: 2025-09\nlimits: {time_limit: 60}\n",
  "echo/data/secret/1.in": "1\n",
  "echo/data/secret/1.ans": "1\n",
  "echo/submissions/accepted/right/run": "#!/bin/sh\ncat\n",
  "echo/submissions/wrong_answer/wrong/run": "#!/bin/sh\necho 2\n",
  "echo/submissions/wrong_answer/misfiled/run": "#!/bin/sh\ncat\n",
};
