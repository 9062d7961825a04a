// HTML and SVG that is escaped by construction: a string becomes markup only by being escaped.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace warplint::reports::html {

class Markup {
public:
  Markup() = default;
  Markup(const std::string& text);
  Markup(const char* text) : Markup(std::string(text)) {}

  /// For text that is part of the program. Never pass it anything from a report.
  static Markup trusted(std::string markup);

  Markup& operator+=(const Markup& more) {
    markup_ += more.markup_;
    return *this;
  }
  friend Markup operator+(Markup left, const Markup& right) {
    left += right;
    return left;
  }

  bool empty() const { return markup_.empty(); }
  const std::string& str() const { return markup_; }

private:
  std::string markup_;
};

struct Attribute {
  Attribute(const char* name, std::string value) : name(name), value(std::move(value)) {}
  Attribute(const char* name, int value) : name(name), value(std::to_string(value)) {}

  const char* name;
  std::string value;
};

/// `selector` is a tag and its classes, as in CSS: "div.card.error".
Markup element(std::string_view selector, const Markup& content = {},
               std::initializer_list<Attribute> attributes = {});

} // namespace warplint::reports::html
