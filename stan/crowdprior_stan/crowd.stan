// The crowd model. docs/models.md has the equations.
//
// What the crowd believes about item j is a blend of E estimates, the plain average first among them, each a function
// of weights g on the participants; plus the belief of one stranger, who stands for everyone who was not asked:
//
//   Q_j = (1 - u_j) * sum_e blend[e] * estimate_je(g) + u_j * stranger_j
//
// This program learns what is shared by the whole study: which blend best predicts a participant who was left out,
// and how people get from a belief to a number or a choice. Given those, g, u and the stranger are plain gamma and
// Dirichlet draws, which need no chain; the worker makes them. The data are summaries of bounded size, so a step
// costs the same for any number of participants.
//
// A simplex that the study has no use for has size 1, which leaves nothing to sample.
data {
  // Items with sliders. errors[e, f] sums, over participants, the product of the errors that estimates e and f make
  // when they predict that participant from the others. noise puts it on the scale of a log likelihood.
  int<lower=1> E;
  matrix[E, E] errors;
  real<lower=0> noise;

  // Items with numbers and no sliders: the chance that each estimate gives to a number that was left out.
  int<lower=1> G;
  int<lower=0> L;
  matrix<lower=0>[L, G] left_out;

  // The chance of each number and each choice under each strategy: go by the peak of one's belief, answer in
  // proportion to it, or answer at random. Where a belief is unknown, the chance is averaged over the crowd's.
  int<lower=1> A;
  int<lower=0> N;
  matrix<lower=0>[N, A] numbers;
  vector<lower=0>[A] naming_prior;
  int<lower=1> B;
  int<lower=0> C;
  matrix<lower=0>[C, B] choices;
  vector<lower=0>[B] choosing_prior;
}
parameters {
  simplex[E] blend;
  simplex[G] best_guess_blend;
  simplex[A] naming;
  simplex[B] choosing;
}
model {
  // Every blend is as likely as any other beforehand.
  target += -0.5 * quad_form(errors, blend) / noise;
  target += sum(log(left_out * best_guess_blend));

  naming ~ dirichlet(naming_prior);
  target += sum(log(numbers * naming));

  choosing ~ dirichlet(choosing_prior);
  target += sum(log(choices * choosing));
}
