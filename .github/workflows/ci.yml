name: Test and publish

on:
  push:
  pull_request:
  schedule:
    - cron: "17 4 1 * *" # frozen scenes are run again each month

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, lacks: qemu} # the next runs on Arm itself
          - {os: ubuntu-24.04-arm, lacks: qemu}
          - os: windows-latest
            lacks: axe-core bgolly chromium pdffonts pdfimages pdflatex pdftoppm pdftotext qpdf vulkan
          - os: macos-latest
            lacks: axe-core bgolly chromium pdffonts pdfimages pdflatex pdftoppm pdftotext qpdf vulkan
    runs-on: ${{ matrix.os }}
    env:
      SAMEBITS_CI_LACKS: ${{ matrix.lacks }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - if: runner.os == 'Linux'
        uses: actions/setup-node@v7
        with:
          node-version: "26"
      - if: runner.os == 'Linux'
        run: .ci/run ${{ github.event_name == 'schedule' && '--thorough' || '' }}
      - if: runner.os != 'Linux'
        run: python run pytest
      - if: runner.os != 'Linux'
        run: python run snakemake figures

  book:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # a review draws old pictures with the engine that pinned them
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - run: ./run snakemake --config thaw=${{ github.event_name == 'schedule' }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - name: Write the review
        if: failure() || github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha || 'HEAD' }}
        run: ./run samebits pins review --against "$BASE" --output review.html
      - uses: actions/upload-artifact@v7
        if: failure() || github.event_name == 'pull_request'
        with:
          name: review
          path: review.html

  deploy:
    if: github.event_name == 'push' && github.ref == 'refs/heads/main'
    needs: [test, book]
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
