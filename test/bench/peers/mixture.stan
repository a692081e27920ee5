// One segment under the prior "bayesm", with each user's coefficients as mean + root * z.
data {
  int n_rows;
  int n_users;
  int width;
  array[n_rows] int user;
  array[n_rows] int y;
  matrix[width, n_rows] x;
}
parameters {
  cholesky_factor_cov[width] root;
  vector[width] means;
  matrix[width, n_users] z;
}
model {
  real degrees = width + 3;
  matrix[width, n_users] coefficients = root * z + rep_matrix(means, n_users);

  root ~ inv_wishart_cholesky(degrees, sqrt(degrees) * identity_matrix(width));
  means ~ multi_normal_cholesky(zeros_vector(width), root / sqrt(0.01));
  to_vector(z) ~ std_normal();
  y ~ bernoulli_logit(columns_dot_product(x, coefficients[ : , user]));
}
generated quantities {
  vector[width] sds = sqrt(rows_dot_self(root));
}
