#include "reports/html/markup.h"

#include "reports/escape.h"

#include <algorithm>

namespace warplint::reports::html {

Markup::Markup(const std::string& text) : markup_(escapeHtml(text)) {}

Markup Markup::trusted(std::string markup) {
  Markup result;
  result.markup_ = std::move(markup);
  return result;
}

Markup element(std::string_view selector, const Markup& content,
               std::initializer_list<Attribute> attributes) {
  const std::string tag(selector.substr(0, selector.find('.')));
  std::string start = "<" + tag;
  if (tag.size() < selector.size()) {
    std::string classes(selector.substr(tag.size() + 1));
    std::ranges::replace(classes, '.', ' ');
    start += " class=\"" + classes + "\"";
  }
  for (const Attribute& attribute : attributes)
    start += std::string(" ") + attribute.name + "=\"" + escapeHtml(attribute.value) + "\"";
  return Markup::trusted(start + ">" + content.str() + "</" + tag + ">");
}

} // namespace warplint::reports::html
