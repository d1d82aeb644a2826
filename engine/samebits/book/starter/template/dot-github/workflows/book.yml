name: Book

on:
  push:
  pull_request:
  schedule:
    - cron: "23 4 * * 1" # each Monday, to run frozen scenes again
  workflow_dispatch:

permissions:
  contents: read

jobs:
  book:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # a review runs old code and data, to show the old pictures
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
          cache: pip
          cache-dependency-path: requirements*.txt
      - run: pip install -r requirements.txt
      # samebits checks all that it takes from these, so an old cache costs only time.
      - uses: actions/cache@v6
        with:
          path: |
            ~/.cache/samebits
            .samebits
          key: samebits-${{ runner.os }}-${{ hashFiles('requirements*.txt') }}-${{ github.sha }}
          restore-keys: samebits-${{ runner.os }}-${{ hashFiles('requirements*.txt') }}-
      - run: snakemake
      - name: Run the frozen scenes again
        id: thaw
        if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
        run: snakemake --config thaw=true
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - name: Write the review
        if: failure() || github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha || 'HEAD' }}
          THAW: ${{ steps.thaw.outcome == 'failure' && '--thaw' || '' }}
        run: samebits pins review --against "$BASE" $THAW --output review.html
      - uses: actions/upload-artifact@v7
        if: failure() || github.event_name == 'pull_request'
        with:
          name: review
          path: review.html

  deploy:
    if: github.event_name == 'push' && github.ref == 'refs/heads/main'
    needs: book
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
