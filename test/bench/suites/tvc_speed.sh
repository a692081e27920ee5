# shellcheck shell=bash
# Time-varying coefficients and ad response, beside mgcv. STORES and ADS scale the tables.

# make_table NAME VARIABLE=VALUE
make_table() {
    run_sql --set table="$1" --set "$2" --file "test/bench/workloads/$1.sql" --command "SELECT pg_prewarm('$1')" >/dev/null
}

# The most private memory, in MB, that a statement's connection and workers hold together.
peak_megabytes() {
    local postmaster peak=0 now
    postmaster=$(head -1 "$SERVER/data/postmaster.pid")
    run_sql --output /dev/null --command "$1" &
    while kill -0 $! 2>/dev/null; do
        now=$(pgrep --parent "$postmaster" --full 'SELECT|parallel worker' | sed 's|.*|/proc/&/status|' | xargs -r cat 2>/dev/null |
            awk '/^Rss(Anon|File)/ { sum += $2 } END { print int(sum / 1024) }') || true
        if ((now > peak)); then peak=$now; fi
        sleep 0.05
    done
    wait $!
    echo "$peak"
}

drifting() {
    echo "SELECT * FROM attrib.fit_tvc('${2:-drift}', 'y ~ x1 + x2 + x3 + x4', 'day', $1, 30)"
}

make_table drift "stores=${STORES:-7300}"
bam=
if has_r_package mgcv && has_r_package data.table; then
    run_sql --command "\\copy drift TO '$SERVER/drift.csv' CSV HEADER"
    bam=$("${RSCRIPT:-Rscript}" test/bench/peers/bam.R "$SERVER/drift.csv")
    rm "$SERVER/drift.csv"
fi

heading 'Five curves of 30 knots, on 7M rows over 958 days'
if [[ $bam ]]; then show_seconds "mgcv's discrete bam, pooled, rows in memory (one run)" "$bam"; fi
ours=$(seconds_of "$(drifting NULL)")
show_seconds 'fit_tvc, pooled' "$ours"
show_ratio 'bam / this' "$bam" "$ours" at_least 20
show_ratio 'its memory / that for a tenth of the rows' "$(peak_megabytes "$(drifting NULL)")" \
    "$(peak_megabytes "$(drifting NULL '(SELECT * FROM drift WHERE store % 10 = 0)')")" at_most 1.5
ours=$(seconds_of "$(drifting "'store'")")
show_seconds 'fit_tvc, with 7,300 unit effects and clustered bands' "$ours"
show_ratio 'bam / this' "$bam" "$ours" at_least 5
run_sql --command 'CREATE TABLE one_store AS SELECT * FROM drift WHERE store = 4' --command 'DROP TABLE drift'
show_seconds '100 fits of 958 rows each' \
    "$(seconds_of "SELECT attrib.tvc_model('one_store', 'y ~ x1 + x2 + x3', 'day') FROM generate_series(1, 100)")"

heading 'Ad response, on 7M rows of 55,000 ads, with 11 terms'
make_table search_ads "ads=${ADS:-55000}"
response="attrib.ad_response_model('search_ads', 'ad', 'day', 'sales', 'cost', options => '{
    \"clicks\": \"clicks\", \"impressions\": \"impressions\", \"position\": \"position\", \"keyword\": \"keyword\",
    \"retailers\": \"megamart\", \"brands\": [\"acme\", \"zenith\"], \"holidays\": \"christmas\"}')"
ours=$(RUNS=1 seconds_of "SELECT * FROM attrib.curves($response)")
show_seconds 'fit_ad_response, with all its defaults (one run)' "$ours"
show_ratio 'bam / this' "$bam" "$ours" at_least 1
show_ratio 'memory of all its processes, in GB' "$(peak_megabytes "SELECT $response AS model INTO response")" 1024 at_most 2
show_seconds 'allocate' "$(seconds_of 'SELECT a.* FROM response, attrib.allocate(model, (
                                           SELECT sum(recent_cost) FROM attrib.marginal_returns(model))) a')"
show_seconds 'contribution of every ad-day (one run)' \
    "$(RUNS=1 seconds_of "SELECT sum(contribution) FROM response, attrib.contribution(model, 'search_ads')")"
run_sql --command 'DROP TABLE search_ads, one_store, response'
