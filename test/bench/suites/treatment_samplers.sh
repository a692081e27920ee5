# shellcheck shell=bash
# Effective draws per CPU second of whole fits: the grid, and the plain MALA of Chiong, Chen and
# Yang (2017). Chains this short have not mixed, which flatters them.
source test/bench/offers.sh

# Prints the CPU seconds of a fit in one process, and the least ESS among its parameters.
cpu_and_ess() {
    local ticks="(SELECT stat[14]::float8 + stat[15]::float8
                  FROM string_to_array(pg_read_file('/proc/self/stat'), ' ') stat)"
    run_sql --no-align --tuples-only --field-separator ' ' <<SQL
SET max_parallel_workers = 0;
SELECT $ticks AS before \gset
SELECT min(ess) AS ess FROM attrib.posterior($(offer_fit impressions "delta => 0.25, options => '$1'")) \gset
SELECT ($ticks - :before) / $(getconf CLK_TCK), :ess;
SQL
}

heading 'Samplers of the treatment model: 365,847 rows, 52 parameters, one process'
load_offers impressions 365847 -0.09 1
read -r grid_seconds grid_ess < <(cpu_and_ess '{}')
read -r mala_seconds mala_ess < <(cpu_and_ess '{"method": "mala", "chains": 2, "draws": 7000, "allow_unconverged": true}')
show_seconds "$(printf 'grid: CPU time for a least ESS of %.0f' "$grid_ess")" "$grid_seconds"
show_seconds "$(printf 'MALA: CPU time for a least ESS of %.1f' "$mala_ess")" "$mala_seconds"
show_ratio 'least ESS per CPU second, grid over MALA' "$(calculate "$grid_ess / $grid_seconds")" \
    "$(calculate "$mala_ess / $mala_seconds")" at_least 300
run_sql --command 'DROP TABLE impressions'
