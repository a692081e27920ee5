// Lays out each of `exhibits` ({name, markup, shows}) and prints TAP into the page.
// `shows` lists texts that must be there, unchanged, as a label, a tooltip or a table cell.
'use strict';

const PHONE_WIDTH = 360;

// A text's box includes empty space above and below its letters.
function inkOf(element) {
    const box = element.getBoundingClientRect();
    return {left: box.left + 0.5, right: box.right - 0.5, top: box.top + 1, bottom: box.bottom - 1};
}

function labelFaults(svg) {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll('text')].map(label => ({text: label.firstChild?.data, ...inkOf(label)}));
    const faults = labels.length ? [] : ['a picture has no labels'];

    labels.forEach((a, i) => {
        if (a.left < frame.left || a.right > frame.right || a.top < frame.top || a.bottom > frame.bottom)
            faults.push(`"${a.text}" is clipped`);
        for (const b of labels.slice(0, i))
            if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
                faults.push(`"${a.text}" overlaps "${b.text}"`);
    });
    return faults;
}

function contentFaults(page, shows) {
    const texts = new Set([...page.querySelectorAll('text, title, td')].map(element => element.firstChild?.data));
    const attributes = [...page.querySelectorAll('*')].flatMap(element => [...element.attributes]);

    return [
        ...shows.filter(text => !texts.has(text)).map(text => `"${text}" is missing`),
        ...[...page.querySelectorAll('script, img, link, iframe, a')].map(element => `there is a <${element.tagName}>`),
        ...[...page.querySelectorAll('path[d=""]')].map(() => 'a series is empty'),
        ...attributes.filter(({name, value}) => /^on|src|href/.test(name) || /nan|inf|url\(/.test(value))
            .map(({name, value}) => `there is an attribute ${name}="${value.slice(0, 60)}"`)];
}

function inspect({markup, shows}) {
    const isReport = markup.startsWith('<!DOCTYPE');
    const frame = document.body.appendChild(document.createElement('iframe'));
    const page = frame.contentDocument;

    frame.width = isReport ? PHONE_WIDTH : 2000;
    page.write(markup);
    page.close();

    const faults = [...contentFaults(page, shows), ...[...page.querySelectorAll('svg')].flatMap(labelFaults)];

    if (page.documentElement.scrollWidth > frame.width)
        faults.push('the page scrolls sideways');
    if (!isReport && new DOMParser().parseFromString(markup, 'image/svg+xml').querySelector('parsererror'))
        faults.push('the SVG is not well-formed');
    frame.remove();
    return faults;
}

// The checks must be able to fail.
const broken = inspect({
    markup: '<svg width="50" height="30"><text y="15">far too wide</text><text y="18">on top</text><script/>&</svg>',
    shows: ['absent']}).join();
const results = [
    ['the inspection finds faults', ['clipped', 'overlaps', 'missing', '<script>', 'well-formed'].filter(word => !broken.includes(word))],
    ...exhibits.map(exhibit => [exhibit.name, inspect(exhibit)])];

document.body.textContent = ['', ...results.flatMap(([name, faults], i) => [
    `${faults.length ? 'not ok' : 'ok'} ${i + 1} - ${name}`,
    ...faults.slice(0, 5).map(fault => `# ${fault}`)]), `1..${results.length}`, ''].join('\n');
